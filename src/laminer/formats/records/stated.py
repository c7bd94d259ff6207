"""Spans in whatever shape a record states them, before it is known what their offsets count."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from laminer.formats import names

_RANGE = re.compile(r"(\d{1,12})[-~:, ](?:.*[-~:, ])?(\d{1,12})")
_WHOLE = re.compile(r" *(\d{1,12})(?:[.,]0+)? *")  # a column with gaps is saved as 9.0
TWEET_KEYS = {"hashtags", "urls", "user_mentions", "mentions", "symbols", "cashtags", "media"}


class Stated(NamedTuple):
    edges: tuple[int, int] | None  # None where only the name is given
    label: str
    quote: str | None = None
    score: float | None = None
    counts_tokens: bool = False  # by the name of its keys
    includes_end: bool = False  # by the custom of its shape


def stated_in(value: Any, *, first_only: bool = False) -> list[Stated] | None:
    """The spans of a list, or of an object keyed by label. None if it is something else."""
    try:
        if isinstance(value, list):
            return [span for item in value[: 1 if first_only else None] for span in _item(item)]
        if not isinstance(value, dict) or not value or value.keys() & TWEET_KEYS:
            return None
        if (key := names.find(value, names.SPANS_NAMES)) and isinstance(value[key], list):
            return stated_in(value[key], first_only=first_only)
        return [span for label, found in value.items() for span in _under(label, found)]
    except _NoSpanError:
        return None


class _NoSpanError(Exception):
    pass


def whole_number(value: Any) -> int | None:
    if isinstance(value, str) and (match := _WHOLE.fullmatch(value)):
        return int(match[1])
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def _under(label: str, found: Any) -> Iterator[Stated]:
    if isinstance(found, dict):  # CLUENER lists the places of each name
        for quote, places in found.items():
            for place in places if isinstance(places, list) and places else [None]:
                if isinstance(place, dict) and names.find(place, names.LABEL_NAMES):
                    raise _NoSpanError  # a whole span, under keys that are no label and no name
                yield Stated(_needed(_range(place)), label, quote, includes_end=True)
        return
    for item in (
        found if isinstance(found, list) else [_needed(found if isinstance(found, str) else None)]
    ):
        if isinstance(item, str):
            yield Stated(None, label, item)
        else:
            yield from _item(
                {"kind": label} | item if isinstance(item, dict) else _with(item, label)
            )


def _with(item: Any, label: str) -> Any:
    return [*item, label] if isinstance(item, list) else item


def _needed(value: Any) -> Any:
    if value is None:
        raise _NoSpanError
    return value


def _range(value: Any) -> tuple[int, int] | None:
    """From [0, 4], "0-4" or {"start": 0, "end": 4}. Several parts give their outer edges."""
    if isinstance(value, dict):
        return _edges(value, names.START_NAMES, names.END_NAMES)
    if isinstance(value, str):
        match = _RANGE.fullmatch(value[:100])
        return (int(match[1]), int(match[2])) if match else None
    if not isinstance(value, list) or not value:
        return None
    if isinstance(value[0], list | dict):
        first, last = (_range(part) if _is_flat(part) else None for part in (value[0], value[-1]))
        return first and last and (first[0], last[1])
    start, end = whole_number(value[0]), whole_number(value[-1])
    return None if start is None or end is None or len(value) != 2 else (start, end)


def _is_flat(part: Any) -> bool:
    return not (isinstance(part, list) and part and isinstance(part[0], list | dict))


def _edges(
    item: dict[str, Any], starts: tuple[str, ...], ends: tuple[str, ...]
) -> tuple[int, int] | None:
    start, end, length = (
        whole_number(item.get(names.find(item, known) or ""))
        for known in (starts, ends, names.LENGTH_NAMES)
    )
    if start is None or (end is None and length is None):
        return None
    return start, end if end is not None else start + (length or 0)


def _item(item: Any) -> Iterator[Stated]:
    if isinstance(item, list):
        yield _listed(item)
        return
    if not isinstance(item, dict):
        raise _NoSpanError
    label_key = names.find(item, names.LABEL_NAMES)
    if label_key is None and isinstance(item.get("value"), str) and item["value"].isupper():
        label_key = "value"  # as UIMA calls it
    if label_key is None:
        usual = (k for k, v in item.items() if isinstance(v, str) and _is_usual_label(v))
        label_key = names.find(item, ("displayname",)) or next(usual, None)
    labels = item[_needed(label_key)]
    labels = labels if isinstance(labels, list) else [labels]
    if not all(isinstance(label, str) or type(label) is int for label in labels):
        raise _NoSpanError
    score = next((item[k] for k in ("score", "confidence") if type(item.get(k)) is float), None)
    points = item.get("points")  # Dataturks
    for part in points if isinstance(points, list) and points else [item]:
        if not isinstance(part, dict):
            raise _NoSpanError
        quoted = (key for key, text in part.items() if isinstance(text, str) and key != label_key)
        quote = part[key] if (key := names.find(quoted, names.QUOTE_NAMES)) else None
        edges = _edges(part, names.START_NAMES, names.END_NAMES) or next(
            filter(
                None, (_range(v) for k, v in part.items() if names.plain(k) in names.RANGE_NAMES)
            ),
            None,
        )
        by_token = None if edges else _edges(part, names.TOKEN_START_NAMES, names.TOKEN_END_NAMES)
        if not (edges or by_token):
            if names.find(part, names.START_NAMES):
                raise _NoSpanError
            # Rasa's `value` may be a synonym, so it is believed only where nothing else is given.
            quote = _needed(quote or (part["value"] if type(part.get("value")) is str else None))
        elif quote and _RANGE.fullmatch(quote[:100]) and _range(quote) == edges:
            quote = None
        for label in labels:
            yield Stated(
                edges or by_token, str(label), quote, score, bool(by_token), part is not item
            )


def _is_usual_label(value: str) -> bool:
    return value.isupper() and value.lower() in names.USUAL_LABELS


def _listed(item: list[Any]) -> Stated:
    """The offsets, the label and perhaps the quoted text, in any order."""
    numbers = [part for part in item if type(part) is int]
    strings = [part for part in item if isinstance(part, str)]
    ranges = [edges for part in item if isinstance(part, list) and (edges := _range(part))]
    edges = (numbers[0], numbers[1]) if len(numbers) == 2 else ranges[0] if ranges else None
    if not strings or (edges is None and (len(strings), len(item)) != (2, 2)):
        raise _NoSpanError
    return Stated(edges, strings[-1], strings[0] if len(strings) > 1 else None)
