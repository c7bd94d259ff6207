"""Hugging Face's token classification rows: a list of tokens, and one of tags or numbers."""

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats import names
from laminer.formats.columns import token_table
from laminer.formats.columns.tags import is_tag, is_tag_column, tag_layers
from laminer.formats.options import ReadOptions
from laminer.formats.problems import OTHER_LAYER
from laminer.formats.records.fields import Record, member, meta_of, strings, typed

INFO_FILE = "dataset_info.json"
_TAGS_OPENING = re.compile(r"\s*(?:[A-Z\d]|[obi]\b)")


def _words(value: Any) -> list[Any] | None:
    return value if isinstance(value, list) else value.split() if isinstance(value, str) else None


def _tags(value: Any) -> list[Any] | None:
    """A table has a sentence's tags in one cell, with spaces or commas between them."""
    return value.replace(",", " ").split() if isinstance(value, str) else _words(value)


def _token_key(record: dict[str, Any], options: ReadOptions) -> str | None:
    if options.column:
        return options.column if _words(record.get(options.column)) is not None else None
    lists = (key for key, value in record.items() if isinstance(value, list))
    strings = (key for key, value in record.items() if isinstance(value, str))
    usual = (*names.TOKEN_NAMES, *names.TEXT_NAMES)
    return names.find(lists, usual) or names.find(strings, usual)


def tag_key(record: Any, options: ReadOptions) -> str | None:
    """A usual key beside a list of tokens, or else any key that plainly holds tags."""
    if not isinstance(record, dict) or (token_key := _token_key(record, options)) is None:
        return None
    keys = [key for key in record if key != token_key and options.layer in (None, key)]
    lists = [key for key in keys if _is_flat(key, record[key], record[token_key])]
    if any(map(names.is_gold_or_predicted, keys)) and (
        told := names.gold_or_predicted(
            _with_tags(record, token_key, keys), predicted=options.predicted
        )
    ):
        return told
    named = options.layer if options.layer in lists else names.find(lists, names.TAG_NAMES)
    if named and isinstance(record[token_key], list):
        # Beside a text, such lists may also be the user's own words and categories.
        sure = named == options.layer or "ner" in named or not isinstance(record.get("text"), str)
        if sure or any(is_tag(str(tag)) for tag in record[named]):
            return named
    fitting = _with_tags(record, token_key, keys)
    return names.find(fitting, names.TAG_NAMES) or (fitting[-1] if fitting else None)


def _with_tags(record: dict[str, Any], token_key: str, keys: Iterable[str]) -> list[str]:
    length = len(_words(record[token_key]) or ())
    return [key for key in keys if key != token_key and _holds_tags(key, record[key], length)]


def _is_flat(key: str, value: Any, tokens: Any) -> bool:
    """Keys such as `ner` and `labels` may also hold spans, or be empty for want of any."""
    if not isinstance(value, list) or not value:
        return value == [] and (not tokens or names.plain(key) not in names.SPANS_NAMES)
    return not isinstance(value[0], list | dict)


def _holds_tags(key: str, value: Any, length: int) -> bool:
    name = names.plain(key)
    if "chunk" in name or (isinstance(value, str) and not _TAGS_OPENING.match(value)):
        return False
    if not (tags := _tags(value)) or not all(type(tag) in (str, int) for tag in tags):
        return False
    values = set(map(str, tags))
    if len(tags) == 1:  # it may be the category of the text
        return length == 1 and name in names.TAG_NAMES and all(map(is_tag, values))
    if all(map(str.isdecimal, values)):
        return len(tags) == length and name in names.TAG_NAMES and "label" not in name
    if len(tags) == length:
        return "O" in values or is_tag_column(values)
    return "O" in values and all(map(is_tag, values))


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if tag_key(record, options) is not None:
        return True
    tokens = record.get(_token_key(record, options) or "")
    return isinstance(tokens, list) and not isinstance(record.get("text"), str)


def names_in(info: Any, layer: str | None) -> list[str] | None:
    """The names of the tags' ClassLabel in a data set's description, if it has them."""
    for key in [layer] if layer else _keys_in(info):
        try:
            feature = info["features"][key]
            feature = feature[0] if isinstance(feature, list) else feature["feature"]
            return [str(name) for name in feature["names"]]
        except (LookupError, TypeError):
            continue
    return None


def _keys_in(info: Any) -> list[str]:
    features = info.get("features") if isinstance(info, dict) else None
    key = names.find(features, names.TAG_NAMES) if isinstance(features, dict) else None
    return [key] if key else []


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    for key, group in groupby(records, lambda item: tag_key(item[0], options)):
        yield from _documents(group, key, options)


def _documents(
    records: Iterable[Record], tag_key: str | None, options: ReadOptions
) -> Iterator[Document]:
    words: list[str] = []
    tags: list[str] = []
    lines: list[int] = []
    sentences: list[token_table.Sentence] = []
    for record, source in records:
        with options.problems.reading(source):
            token_key = _token_key(typed(record, dict, "each record", source), options)
            token_key = token_key or options.column or "tokens"
            own = _tags(record[tag_key]) or [] if tag_key else []
            if isinstance(text := record.get(token_key), str):
                if re.match(r"""\s*\[\s*['"]""", text):
                    raise LaminerError(f'{source}: "{token_key}" is not a whole list. Mend it.')
                # Text without spaces, such as Chinese, has a tag for each character.
                tokens = list(text) if len(text.split()) < len(own) == len(text) else text.split()
            else:
                tokens = strings(member(record, token_key, list, source), source)
                text = record["text"] if isinstance(record.get("text"), str) else None
            if tag_key and len(own) != len(tokens) and not (options.for_tagging and text):
                raise LaminerError(
                    f"{source}: there are {len(tokens)} tokens and {len(own)} tags. "
                    "Give each token one tag."
                )
            is_usual = not tag_key or names.plain(tag_key) in names.TAG_NAMES
            if not (is_usual or sentences or options.layer):
                for other in sorted({*_with_tags(record, token_key, record)} - {tag_key}):
                    message = f'the tags under "{tag_key}" are read, and not those under "{other}"'
                    options.problems.add(OTHER_LAYER, source, message)
            meta = meta_of(record, options, token_key, tag_key)
            sentences.append(
                token_table.Sentence(len(words), True, record.get("id"), text, meta, source)
            )
            words += tokens
            tags += map(str, own)
            lines += [source.line] * len(tokens)
    if not sentences:
        return
    name, layers = source.path, []
    options = dataclasses.replace(options, documents=None)
    if tag_key and not options.for_tagging:
        if not options.tag_names and source.unit != "item":
            options = dataclasses.replace(options, tag_names=_names_beside(Path(name), tag_key))
        layers = tag_layers(tags, lines, name, options)
    yield from token_table.documents(
        token_table.TokenTable(words, layers, lines, sentences), name, options
    )


def _names_beside(path: Path, layer: str | None) -> list[str] | None:
    try:
        return names_in(json.loads((path.parent / INFO_FILE).read_bytes()), layer)
    except (OSError, ValueError):
        return None
