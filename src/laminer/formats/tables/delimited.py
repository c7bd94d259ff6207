"""CSV with a token on each row, or with a column of texts."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, islice, repeat
from operator import methodcaller
from typing import Any

from laminer.documents import MAX_CHARACTERS, Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats.columns import conll
from laminer.formats.columns.grid import (
    TAG_HEADINGS,
    TOKEN_HEADINGS,
    Grid,
    is_tag,
    looks_like_columns,
)
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.options import ReadOptions
from laminer.formats.records import dialects
from laminer.formats.records.fields import Record
from laminer.formats.tables import entity_table
from laminer.formats.tables.token_rows import token_grid

Rows = tuple[list[list[str]], Sequence[int]]  # some rows, and the line on which each starts

_ROWS_ABOVE_HEADINGS = 20
_TOKEN_ROWS_AT_ONCE = 1000
_FENCE = "```"  # around a table that was copied from Markdown
_LINE_END = re.compile(r"\r\n?|\n")


def detect(file: InputFile, options: ReadOptions) -> bool:
    """Tabs mean columns, unless a heading numbers the sentences or names a column of texts."""
    head = file.head()
    delimiter, skipped, kind = survey(head, options)
    if kind == "texts":
        return suffix(file.path) == ".tsv"
    if delimiter == "\t":
        return kind == "tokens" and bool(re.search(r'(?i)(^|\t)"?(sent|doc)', head[skipped]))
    return kind is not None and len(head) > 2 and not looks_like_columns(head)


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    if not "".join(file.head()).strip():
        return
    delimiter, skipped, kind = survey(file.head(), options)
    lines = file.lines() if kind == "texts" else io.StringIO(file.text(), newline="")
    rows = _rows(lines, file, delimiter, skipped, 1 if kind == "texts" else _TOKEN_ROWS_AT_ONCE)
    headings = [] if kind == "bare tokens" else [name.strip() for name in next(rows)[0][0]]
    if kind is None:
        raise LaminerError(
            f"{file.name} has no column {options.column or 'text'!r}. Its first row is "
            f"{shorten(', '.join(headings), 80)}; name the column of texts with --column, or read "
            "the file as it is with --format text."
        )
    if kind == "texts":
        key = next(h for h in headings if h.lower() == (options.column or "text").lower())
        options = dataclasses.replace(options, column=key)
        if any(line.startswith(_FENCE) for line in file.head()[:skipped]):
            rows = (numbered for numbered in rows if numbered[0] != [[_FENCE]])
        yield from dialects.documents(_records(rows, headings, file.name), options)
    else:
        yield from conll.read_grid(_grid(rows, headings, file.name), file.name, options)


def survey(head: Sequence[str], options: ReadOptions) -> tuple[str, int, str | None]:
    """The delimiter, the number of lines above the table, and what the table holds."""
    tokens = {options.column.lower()} if options.column else set(TOKEN_HEADINGS)
    tags = {options.layer.lower()} if options.layer else set(TAG_HEADINGS)
    # The heading decides, as commas in the texts below it would mislead a count.
    delimiters = sorted(",;\t|", key=lambda delimiter: -"".join(head).count(delimiter))
    for skipped, line in enumerate(head[:_ROWS_ABOVE_HEADINGS]):
        for delimiter in sorted(delimiters, key=lambda delimiter: -line.count(delimiter)):
            names = {name.strip().strip('"').lower() for name in line.split(delimiter)}
            delimiter = delimiter if delimiter in line else ","
            texts = (options.column or "text").lower() in names
            if (
                names & tokens
                and names & tags
                and (not texts or _mostly_tagged(head[skipped + 1 :], delimiter))
            ):
                return delimiter, skipped, "tokens"
            if texts:
                return delimiter, skipped, "texts"
    for delimiter in delimiters:
        if _mostly_tagged(head, delimiter):
            return delimiter, int(head[0].startswith("sep=")), "bare tokens"
    return ",", 0, None


def _mostly_tagged(lines: Sequence[str], delimiter: str) -> bool:
    rows = [line.split(delimiter) for line in lines if line.strip(f"{delimiter} \r\n")]
    tagged = sum(len(r) > 1 and any(is_tag(c.strip(' "\r\n')) for c in r) for r in rows)
    return tagged > len(rows) / 2


def _rows(
    lines: Iterable[str], file: InputFile, delimiter: str, skipped: int, size: int
) -> Iterator[Rows]:
    """The first row alone, then `size` at a time."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    # Tab-separated files are mostly written without quoting, and then " is a token.
    bare_quotes = delimiter == "\t" and any('"' in line.split("\t") for line in file.head())
    reader = csv.reader(
        islice(lines, skipped, None),
        delimiter=delimiter,
        strict=delimiter != "\t",
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if bare_quotes else csv.QUOTE_MINIMAL,
    )
    for wanted in chain([1], repeat(size)):
        rows: list[list[str]] = []
        first = skipped + reader.line_num + 1
        try:
            rows.extend(islice(reader, wanted))
        except csv.Error as error:
            raise LaminerError(
                f"{file.name}, line {_starts(rows, first)[-1]}: this is not CSV ({error}). Put a "
                "cell that holds a quotation mark in quotation marks, and double its own."
            ) from None
        if not rows:
            return
        one_line_each = skipped + reader.line_num + 1 == first + len(rows)
        yield rows, range(first, first + len(rows)) if one_line_each else _starts(rows, first)[:-1]


def _starts(rows: list[list[str]], first: int) -> list[int]:
    """The line of each row, and of the one after them. A quoted cell may hold line breaks."""
    heights = (1 + len(_LINE_END.findall(" ".join(row))) for row in rows)
    return list(accumulate(heights, initial=first))


def _fitted(row: list[str], width: int, name: str, line: int) -> list[str]:
    if "".join(row[width:]).strip():
        raise LaminerError(
            f"{name}, line {line}: there are {len(row)} cells for {width} columns. Put a cell that "
            "holds the separator in quotation marks."
        )
    return row[:width] + [""] * (width - len(row))


def _records(rows: Iterable[Rows], headings: list[str], name: str) -> Iterator[Record]:
    keys = [h if h and h not in headings[:i] else f"column {i + 1}" for i, h in enumerate(headings)]
    for (row,), (line,) in rows:
        if not "".join(row).strip():
            continue
        cells = zip(keys, headings, _fitted(row, len(keys), name, line), strict=True)
        record: dict[str, Any] = {key: cell for key, heading, cell in cells if heading or cell}
        for key in record.keys() & {"label", "labels", "entities", "spans"}:
            if record[key].startswith("["):  # as Label Studio exports spans
                with suppress(ValueError):
                    record[key] = json.loads(record[key])
        yield record, Source(name, line)


def _grid(numbered: Iterable[Rows], headings: list[str], name: str) -> Grid:
    flat: list[str] = []
    lines: list[int] = []
    width = len(headings)
    # Few cells are distinct, and sharing them keeps every later pass in the processor's cache.
    trimmed = cache(methodcaller("rstrip", " "))
    for rows, starts in numbered:
        if width := width or next(filter(None, map(len, rows)), 0):
            if set(map(len, rows)) != {width}:
                rows = list(map(_fitted, rows, repeat(width), repeat(name), starts))
            flat += map(trimmed, chain.from_iterable(rows))
            lines += starts
    return token_grid([flat[column::width] for column in range(width)], lines, headings)


FORMAT = Format(
    "csv",
    read,
    (".csv",),
    detect,
    entity_table.write,
    lacks=("other keys", "the text around entities"),
    opening="\ufeff",  # without a byte-order mark, Excel reads the file in a legacy encoding
)
