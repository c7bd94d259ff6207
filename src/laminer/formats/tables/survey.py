"""What the first lines of a table show: its delimiter, its heading, and what a row holds."""

import csv
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from laminer.formats import names
from laminer.formats.columns.tags import is_tag, is_tag_column
from laminer.formats.io.literals import cell_value
from laminer.formats.options import ReadOptions
from laminer.formats.records.stated import stated_in

_ROWS_ABOVE_HEADINGS = 20
_BETWEEN_TAGS = re.compile(r"[\s,]+")


class Table(NamedTuple):
    delimiter: str
    skipped: int  # the lines above the table
    # A row holds a token, a text, or a text with its annotations. None if that is unclear.
    kind: Literal["tokens", "texts", "sentences"] | None
    headed: bool


def survey(head: Sequence[str], options: ReadOptions) -> Table:
    tokens = {names.plain(options.column)} if options.column else set(names.TOKEN_NAMES)
    tags = {names.plain(options.layer)} if options.layer else set(names.TAG_NAMES)
    text = names.plain(options.column or "text")
    # The heading decides, as commas in the texts below it would mislead a count.
    counts = {delimiter: "".join(head).count(delimiter) for delimiter in ",;\t|"}
    delimiters = sorted(counts, key=lambda delimiter: -counts[delimiter])
    for skipped, line in enumerate(head[:_ROWS_ABOVE_HEADINGS]):
        for delimiter in sorted(delimiters, key=lambda delimiter: -line.count(delimiter)):
            cells = [cell.strip().strip('"') for cell in line.split(delimiter)]
            present, below = set(map(names.plain, cells)), head[skipped + 1 :]
            if {"annotationid", "annotator"} <= present and len(cells) > 2:  # from Label Studio
                return Table(delimiter, skipped, "sentences", True)
            if not present & {*tokens, text} or "o" in cells or any(map(is_tag, cells)):
                continue
            delimiter = delimiter if delimiter in line else ","
            if _has_annotations(_parsed(below, delimiter)):
                return Table(delimiter, skipped, "sentences", True)
            has_tags = bool(present & tags)
            if text not in present and has_tags:
                return Table(delimiter, skipped, "tokens", True)
            if text in present:
                is_tokens = _mostly_tagged(below, delimiter) and (has_tags or _has_words(below))
                return Table(delimiter, skipped, "tokens" if is_tokens else "texts", True)
    skipped = next(
        (n + 1 for n, line in enumerate(head[:5]) if line.startswith(("sep=", "```"))), 0
    )
    n_rows = len(head) - skipped - sum(map(str.isspace, head))
    delimiters = [delimiter for delimiter in delimiters if 4 * counts[delimiter] >= n_rows]
    for delimiter in delimiters:
        rows = _parsed(head[skipped:], delimiter)
        if _has_annotations(rows):
            headed = not any(map(is_annotation, rows[0])) and "[]" not in rows[0]
            return Table(delimiter, skipped, "sentences", headed)
    for delimiter in delimiters:
        if _mostly_tagged(head[skipped:], delimiter):
            return Table(delimiter, skipped, "tokens", False)
    return Table(",", 0, None, True)


def is_annotation(cell: str) -> bool:
    """Whether one cell holds all the tags or spans of a text."""
    if (value := cell_value(cell)) is None:
        tags = _BETWEEN_TAGS.split(cell.strip(), 500)[:500]
        # Two tags may also be those of one token in nested entities.
        is_sentence = len(tags) > 2 or (
            len(tags) == 2 and ("O" in tags or tags[0][1:] == tags[1][1:])
        )
        return is_sentence and (all(map(is_tag, tags)) or ("O" in tags and is_tag_column(tags)))
    if isinstance(value, list) and value and all(isinstance(tag, str) for tag in value):
        return all(map(is_tag, value)) or ("O" in value and is_tag_column(value))
    return any(span.edges for span in stated_in(value, first_only=True) or ())


def _parsed(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return rows
    return rows


def _has_annotations(rows: list[list[str]]) -> bool:
    rows = [row for row in rows if any(row)][:50]
    if not rows or len(rows[0]) < 2 or sum(len(r) == len(rows[0]) for r in rows) <= len(rows) / 2:
        return False
    # In a table of tokens without quoting, one " can make a cell of many rows.
    return any(
        _is_number_list(cell, row) or is_annotation(cell)
        for row in rows
        for cell in row[:100]
        if cell.startswith("[") or "\n" not in cell
    )


def _is_number_list(cell: str, row: list[str]) -> bool:
    """Tags as numbers, beside a list of tokens."""
    numbers = re.fullmatch(r"\[\d+(?:[,\s]+\d+)+\]", cell)
    return bool(numbers) and any(other.startswith(("['", '["')) for other in row)


def _has_words(lines: Sequence[str]) -> bool:
    return sum(len(line.replace(", ", ",").split(" ")) == 1 for line in lines) > 0.8 * len(lines)


def _mostly_tagged(lines: Sequence[str], delimiter: str) -> bool:
    rows = [
        [cell.strip(' "\r\n') for cell in line.split(delimiter)]
        for line in lines
        if line.strip(f"{delimiter} \r\n")
    ]
    if sum(len(row) > 1 and any(map(is_tag, row)) for row in rows) > len(rows) / 2:
        return True
    lasts = [row[-1] for row in rows[1:] if len(row) > 1]
    return len(lasts) > max(2, 0.9 * (len(rows) - 1)) and is_tag_column(lasts)
