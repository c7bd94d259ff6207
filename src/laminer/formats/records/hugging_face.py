"""Hugging Face's token classification rows: a list of tokens, and one of tags or numbers."""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.columns import layout, token_table
from laminer.formats.columns.grid import TAG_HEADINGS, TOKEN_HEADINGS, is_tag
from laminer.formats.options import ReadOptions
from laminer.formats.records.fields import Record, member, meta_of, strings

INFO_FILE = "dataset_info.json"


def _key(record: Any, wanted: str | None, usual: Sequence[str]) -> str | None:
    keys = [wanted] if wanted else usual
    return next((k for k in keys if isinstance(record, dict) and type(record.get(k)) is list), None)


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if _key(record, options.column, TOKEN_HEADINGS) is None:
        return False
    if not isinstance(record.get("text"), str):
        return True
    # Beside a text, such lists may also be the user's own words and categories.
    if (tags := _key(record, options.layer, TAG_HEADINGS)) is None:
        return False
    return tags == options.layer or "ner" in tags or any(is_tag(str(t)) for t in record[tags])


def names_in(info: Any, layer: str | None) -> list[str] | None:
    """The names of the tags' ClassLabel in a data set's description, if it has them."""
    for key in [layer] if layer else TAG_HEADINGS:
        try:
            feature = info["features"][key]
            feature = feature[0] if isinstance(feature, list) else feature["feature"]
            return [str(name) for name in feature["names"]]
        except (LookupError, TypeError):
            continue
    return None


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    for key, group in groupby(records, lambda item: _key(item[0], options.layer, TAG_HEADINGS)):
        yield from _documents(group, key, options)


def _documents(
    records: Iterable[Record], tag_key: str | None, options: ReadOptions
) -> Iterator[Document]:
    words: list[str] = []
    tags: list[str] = []
    lines: list[int] = []
    sentences = []
    for record, source in records:
        with options.problems.reading(source):
            token_key = _key(record, options.column, TOKEN_HEADINGS) or options.column or "tokens"
            tokens = strings(member(record, token_key, list, source), source)
            if tag_key and len(record[tag_key]) != len(tokens):
                raise LaminerError(
                    f"{source}: there are {len(tokens)} tokens and {len(record[tag_key])} tags. "
                    "Give each token one tag."
                )
            text = record["text"] if isinstance(record.get("text"), str) else None
            meta = meta_of(record, options, token_key, tag_key)
            sentences.append(
                token_table.Sentence(len(words), True, record.get("id"), text, meta, source)
            )
            words += tokens
            tags += map(str, record[tag_key]) if tag_key else ()
            lines += [source.line] * len(tokens)
    if not sentences:
        return
    name, layers = source.path, []
    if tag_key and not options.for_tagging:
        names = options.tag_names or _names_beside(Path(name), options.layer)
        layers = [layout.checked_tags(tags, lines, name, names)]
    table = token_table.TokenTable(words, layers, lines, sentences)
    yield from token_table.documents(table, name, dataclasses.replace(options, documents=None))


def _names_beside(path: Path, layer: str | None) -> list[str] | None:
    try:
        return names_in(json.loads((path.parent / INFO_FILE).read_bytes()), layer)
    except (OSError, ValueError):
        return None
