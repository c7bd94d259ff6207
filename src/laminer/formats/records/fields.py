"""The fields of a record, checked for their types."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar

from laminer.documents import Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.offsets import REQUOTED, Mention, is_word_edge
from laminer.formats.options import ReadOptions

Record = tuple[Any, Source]
T = TypeVar("T")

SURVEYED = 200  # records
_TYPE_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


def look_ahead(records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """The first records, and then all of them. A fault among the first is raised in its turn."""
    first: list[Record] = []
    faults = []
    try:
        first.extend(islice(records, SURVEYED))
    except LaminerError as error:
        faults.append(error)

    def again() -> Iterator[Record]:
        yield from first
        if faults:
            raise faults[0]
        yield from records

    return first, again()


def typed(value: Any, kind: type[T], what: str, source: Source) -> T:
    if type(value) is kind:
        return value
    if kind is int and (
        (isinstance(value, float) and value.is_integer())
        or (isinstance(value, str) and value.isdecimal() and len(value) < 20)
    ):
        value = int(value)
    if not isinstance(value, kind) or isinstance(value, bool):
        found = "missing" if value is None else shorten(_as_written(value))
        raise LaminerError(f"{source}: {what} must be {_TYPE_NAMES[kind]}, and is {found}.")
    return value


def _as_written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)


def member(record: Any, key: str, kind: type[T], source: Source) -> T:
    holder = typed(record, dict, f'what holds "{key}"', source)
    return typed(holder.get(key), kind, f'"{key}"', source)


def strings(value: Any, source: Source) -> list[str]:
    tokens = typed(value, list, "a sentence", source)
    for token in tokens if set(map(type, tokens)) != {str} else ():
        typed(token, str, "a token", source)
    return tokens


def items(record: Any, key: str, source: Source) -> list[dict[str, Any]]:
    """The objects listed under a key, which may be missing."""
    listed = typed(record, dict, "each record", source).get(key)
    listed = typed([] if listed is None else listed, list, f'"{key}"', source)
    return [typed(item, dict, f'each item of "{key}"', source) for item in listed]


def text_key(record: dict[str, Any], options: ReadOptions) -> str | None:
    """Where a record that holds annotations has its text."""
    if isinstance(record.get(key := options.column or "text"), str):
        return key
    strings = (key for key, value in record.items() if isinstance(value, str))
    return None if options.column else names.find(strings, names.TEXT_NAMES)


def is_piece(quote: str, found: str) -> bool:
    """Whether a quote is the text as a tokenizer spells it: in lower case, or with its marks."""
    return found != "" and quote.lstrip("#▁Ġ") in (found, found.lower())


def quote_in(span: Any, found: Mention, text: str, source: Source, options: ReadOptions) -> Mention:
    """The mention with the name that its span quotes, under whichever key.

    Such a key may also hold an id or a full name, so only a name from elsewhere in the text is
    held against the offsets. Any other difference is a warning.
    """
    if found.quote is not None or not isinstance(span, dict):
        return found
    quoted = (k for k, v in span.items() if isinstance(v, str) and v not in ("", found.label))
    if (key := names.find(quoted, (*names.QUOTE_NAMES, "value"))) is None:
        return found
    quote, there = span[key], text[found.start : found.end]
    if is_piece(quote, there):
        return found
    is_whole = is_word_edge(text, found.start) and is_word_edge(text, found.end)
    if quote in text and not (is_whole and there in quote):
        return found._replace(quote=quote)
    message = f'"{key}" is {shorten(quote)}, where the text reads {shorten(there)}'
    options.problems.add(REQUOTED, source, message)
    return found


def too_deep(place: Source | str) -> LaminerError:
    return LaminerError(f"{place}: its lists and objects are nested too deeply. Flatten them.")


def as_line(value: Any, document: Document) -> str:
    """A document's record as JSON."""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise too_deep(document.place) from None
    except (TypeError, ValueError) as error:
        raise LaminerError(f"{document.place}: its meta is not JSON ({error}).") from None


def text_of(record: Any, source: Source, options: ReadOptions) -> str:
    key = options.column or "text"
    if isinstance(record, dict) and isinstance(text := record.get(key), str):
        return text
    keys = shorten(", ".join(record), 80) if isinstance(record, dict) else "none"
    raise LaminerError(
        f'{source}: each record must be an object with a string under "{key}". Its keys are '
        f"{keys}; add the text, or name its key with --column."
    )


def meta_of(record: dict[str, Any], options: ReadOptions, *used: str | None) -> dict[str, Any]:
    """The user's own keys. Annotations are not among them, as they would go stale."""
    own = {"id", "text", "entities", "laminer", options.column, *used}
    return {key: value for key, value in record.items() if key not in own}
