"""Tables with one span on each row, whose text is repeated or stands only on its first row."""

import math
from collections.abc import Iterator
from typing import Any

from laminer.errors import LaminerError
from laminer.formats import names
from laminer.formats.offsets import is_word_edge
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Kind
from laminer.formats.records.fields import Record, look_ahead, text_key
from laminer.formats.records.stated import Stated, stated_in

SCATTERED = Kind("scattered-rows", "They make separate documents. Sort the rows by their text.")
_NAME_KEYS = names.listed("entity mention entity_text entity_name entity_value")
_OPINIONS = ("positive", "negative", "neutral", "irrelevant")


def joined(records: Iterator[Record], options: ReadOptions) -> Iterator[Record]:
    """One record for the neighbouring rows of each text. Other records pass as they are."""
    first, records = look_ahead(records)
    if not _are_entities([row for row, _ in first], options):
        yield from records
        return
    held: Record | None = None
    key, seen = options.layer or "mentions", set[int]()
    try:
        for record, source in records:
            text, spans = _text_and_spans(record, options)
            if held and spans is not None and text in ("", held[0]["text"]):
                held[0][key] += spans
                continue
            if held:
                yield held
            held = None
            if spans is None:
                yield record, source
            elif spans and not text:
                fault = f"{source}: this row has a span but no text. Add a column named text."
                options.problems.fail(source, LaminerError(fault))
            else:
                if hash(text) in seen:
                    options.problems.add(SCATTERED, source, "earlier rows have the same text")
                seen.add(hash(text))
                texts = {"text": text, options.column or "text": text}
                held = {"id": record.get("id"), **texts, key: spans}, source
    except LaminerError:
        yield from [held] if held else ()
        raise
    if held:
        yield held


def _text_and_spans(row: Any, options: ReadOptions) -> tuple[str, list[dict[str, Any]] | None]:
    """The text is empty in a merged cell, and the spans are None if this is no such row."""
    if not isinstance(row, dict) or len(row) < 3 or "entities" in row:
        return "", None
    anchor = names.find(row, (*names.START_NAMES, *names.QUOTE_NAMES[1:]))
    label_key = options.layer or names.find(row, names.LABEL_NAMES)
    if not anchor or label_key not in row or isinstance(row[label_key], dict):
        return "", None
    key = text_key(row, options)
    text = row[key] if key and row[key].strip() else ""
    if _is_blank(row[anchor]) and _is_blank(row[label_key]):
        return text, []
    span = {k: v for k, v in row.items() if k not in (key, label_key) and not _is_blank(v)}
    if anchor != "name" and str(span.get("name")) not in text:  # it may be the annotator's
        span.pop("name", None)
    return text, [span | {"label": "" if row[label_key] is None else row[label_key]}]


def _is_blank(cell: Any) -> bool:
    """pandas gives NaN for an empty cell."""
    is_nan = isinstance(cell, float) and math.isnan(cell)
    return cell is None or is_nan or (isinstance(cell, str) and not cell.strip())


def _are_entities(rows: list[Any], options: ReadOptions) -> bool:
    """Rows of a transcript have a start and an end too, and reviews a name and a category."""
    votes, text = [], ""
    for row in rows:
        own, spans = _text_and_spans(row, options)
        if (text := own or text) and spans:
            found = stated_in(spans)
            is_named = bool(names.find(row, _NAME_KEYS))
            votes.append(bool(found and _is_entity(found[0], text, is_named)))
    return sum(votes) > len(votes) / 2


def _is_entity(span: Stated, text: str, is_named: bool) -> bool:
    is_usual = span.label.lower() in names.USUAL_LABELS
    if span.edges:
        start, end = span.edges
        is_inside = 0 <= start < end <= len(text) + 1
        return is_usual or (is_inside and any(is_word_edge(text, start - n) for n in (0, 1)))
    is_named = is_named and span.label.lower() not in _OPINIONS
    return (is_usual or is_named) and span.quote != text and (span.quote or "") in text
