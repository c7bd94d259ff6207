"""Records that are wrapped, split or spelled otherwise, brought to one object for each text."""

from collections.abc import Iterable, Iterator
from typing import Any

from laminer.errors import LaminerError
from laminer.formats import names, signs
from laminer.formats.columns.tags import is_tag
from laminer.formats.options import ReadOptions
from laminer.formats.records import paths, span_rows
from laminer.formats.records.fields import Record

_OWN_READERS = {"paragraphs", "passages", "classes", "ner", "annotations", "completions"}
_CONTENT_NAMES = (*names.TEXT_NAMES, *names.TOKEN_NAMES, "passages")


def unwrapped(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    """A string stands for a text, and an object that only lists records for those."""
    for record, source in records:
        if isinstance(record, str):
            yield {options.column or "text": record}, source
        elif (
            not isinstance(record, dict) or _is_one(record, options) or _is_lesson(record, options)
        ):
            yield record, source
        elif len(lists := dict(_lists(record, options, depth=3))) > 1 and not _is_rasa(record):
            raise LaminerError(
                f"{source}: it holds several lists of texts ({', '.join(lists)}), which may be "
                "for training and for testing. Save each in a file of its own."
            )
        elif lists:
            # Rasa leaves the key out where an example has no entities.
            usual: dict[str, Any] = {"entities": []} if _is_rasa(record) else {}
            for item in (item for items in lists.values() for item in items):
                yield usual | item if isinstance(item, dict) else item, source
        elif record and all(isinstance(v, dict) and _is_one(v, options) for v in record.values()):
            yield from (({"id": key} | value, source) for key, value in record.items())
        else:
            yield record, source


def _is_lesson(record: dict[str, Any], options: ReadOptions) -> bool:
    """A chat in which one message gives the entities of another is not a list of texts."""
    firsts = (value[0] for value in record.values() if isinstance(value, list) and value)
    is_chat = any(isinstance(first, dict) and "role" in first for first in firsts)
    return is_chat and not options.for_tagging and signs.buried_spans(record) is not None


def _is_rasa(record: dict[str, Any]) -> bool:
    return "rasa_nlu_data" in record


def _is_one(record: dict[str, Any], options: ReadOptions) -> bool:
    if options.column and "." in options.column and paths.at(record, options.column) is not None:
        return True
    if "text" in record or options.column in record or record.keys() & _OWN_READERS:
        return True
    return any(
        isinstance(value, str) or names.plain(key) in names.TOKEN_NAMES
        for key, value in record.items()
        if names.plain(key) in _CONTENT_NAMES
    )


def _lists(value: Any, options: ReadOptions, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, item in value.items() if isinstance(value, dict) and depth else ():
        first = item[0] if isinstance(item, list) and item else None
        is_pair = isinstance(first, list) and list(map(type, first)) == [str, dict]
        if is_pair or (isinstance(first, dict) and _is_one(first, options)):
            yield key, item
        yield from _lists(item, options, depth - 1)


def regular(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    objects = ((paths.lifted(_as_object(record), options), source) for record, source in records)
    return objects if options.for_tagging else span_rows.joined(objects, options)


def _as_object(record: Any) -> Any:
    """Tokens with their tags as two lists, and a pair of a text and its keys as one object."""
    if isinstance(record, dict):
        listed = record.get("tokens")
        return (
            record | _columns(listed)
            if isinstance(listed, list) and "spans" not in record
            else record
        )
    if not isinstance(record, list) or not record:
        return record
    if list(map(type, record)) == [str, dict] and record[1] and "entities" not in record[1]:
        return record[1] | {"text": record[0]}
    if not all(
        isinstance(part, list) and all(type(p) in (str, int) for p in part) for part in record
    ):
        return _columns(record) or record
    # Two tokens with their tags look like a list of tokens and one of tags, but for where O stands.
    if len(record) == 2 and (len(record[0]) != 2 or all(_is_tag(tag) for tag in record[1])):
        return {"tokens": record[0], "ner_tags": record[1]}
    return _columns(record) or record


def _is_tag(value: Any) -> bool:
    return type(value) is int or is_tag(value)


def _columns(tokens: list[Any]) -> dict[str, Any]:
    if tokens and all(isinstance(token, list) and len(token) > 1 for token in tokens):
        return {"tokens": [token[0] for token in tokens], "ner_tags": [t[-1] for t in tokens]}
    if not (tokens and all(isinstance(token, dict) for token in tokens)):
        return {}
    word = names.find(tokens[0], names.TOKEN_NAMES)
    tag = names.find(tokens[0], (*names.TAG_NAMES, "entity"))
    tags = [token.get(tag) for token in tokens]
    if not (word and tag and any(isinstance(t, str) and is_tag(t) for t in tags)):
        return {}
    return {"tokens": [token.get(word) for token in tokens], "ner_tags": tags}
