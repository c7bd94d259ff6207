"""Records that are wrapped, split or spelled otherwise, brought to one object for each text."""

from collections.abc import Iterable, Iterator
from typing import Any

from laminer.errors import LaminerError
from laminer.formats import names
from laminer.formats.columns.tags import is_tag
from laminer.formats.options import ReadOptions
from laminer.formats.records.fields import Record, text_key
from laminer.formats.records.stated import stated_in

_OWN_READERS = {"paragraphs", "passages", "classes", "ner", "annotations", "completions"}
_CONTENT_NAMES = (*names.TEXT_NAMES, *names.TOKEN_NAMES, "passages")


def unwrapped(records: Iterable[Record], options: ReadOptions) -> Iterator[Record]:
    """A string stands for a text, and an object that only lists records for those."""
    for record, source in records:
        if isinstance(record, str):
            yield {options.column or "text": record}, source
        elif not isinstance(record, dict) or _is_one(record, options):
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


def _is_rasa(record: dict[str, Any]) -> bool:
    return "rasa_nlu_data" in record


def _is_one(record: dict[str, Any], options: ReadOptions) -> bool:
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
    """Also joins the neighbouring rows of a table that has the text again for each span."""
    held: Record | None = None
    try:
        for record, source in records:
            record = _as_object(record)
            span = None if options.for_tagging else _own_span(record, options)
            if held and span and held[0]["text"] == span["text"]:
                held[0]["entities"] += span["entities"]
                continue
            if held:
                yield held
            held = (span, source) if span else None
            if not span:
                yield record, source
    except LaminerError:
        yield from [held] if held else ()
        raise
    if held:
        yield held


def _own_span(record: Any, options: ReadOptions) -> dict[str, Any] | None:
    if not isinstance(record, dict) or len(record) < 4 or "entities" in record:
        return None
    if not names.find(record, names.START_NAMES) or not (key := text_key(record, options)):
        return None
    span = {name: value for name, value in record.items() if name != key}
    found = stated_in([span])
    if not (
        found and found[0].edges and 0 <= found[0].edges[0] < found[0].edges[1] <= len(record[key])
    ):
        return None
    return {"id": record.get("id"), "text": record[key], options.column or "text": record[key]} | {
        "entities": [span]
    }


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
