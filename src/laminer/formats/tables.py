"""CSV: a token per row or a column of texts in, and a row per entity out."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from typing import Any

from laminer.documents import MAX_CHARACTERS, Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats import columns, conll, records
from laminer.formats.files import InputFile
from laminer.formats.json_records import Record
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.token_table import Sentence

Row = tuple[list[str], int]

_SENTENCE_HEADING = re.compile(r"sent(?:ence)?[ _]?(?:#|id|idx|no|num|number)?")
_DOCUMENT_HEADING = re.compile(r"doc(?:ument)?[ _]?(?:#|id|idx|no|num|number)?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_ROWS_ABOVE_HEADINGS = 20


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    if not "".join(file.head()).strip():
        return
    delimiter, skipped, kind = survey(file.head(), options)
    rows = _rows(file, delimiter, skipped)
    headings = [] if kind == "bare tokens" else [name.strip() for name in next(rows)[0]]
    if kind is None:
        raise LaminerError(
            f"{file.name} has no column {options.column or 'text'!r}. Its first row is "
            f"{shorten(', '.join(headings), 80)}; name the column of texts with --column, or read "
            "the file as it is with --format text."
        )
    if kind == "texts":
        key = next(h for h in headings if h.lower() == (options.column or "text").lower())
        options = dataclasses.replace(options, column=key)
        yield from records.documents(_records(rows, headings, file.name), options)
    else:
        yield from conll.read_grid(_grid(rows, headings, file.name), file.name, options)


def survey(head: Sequence[str], options: ReadOptions) -> tuple[str, int, str | None]:
    """The delimiter, the number of lines above the table, and what the table holds."""
    tokens = {options.column.lower()} if options.column else set(columns.TOKEN_HEADINGS)
    tags = {options.layer.lower()} if options.layer else set(columns.TAG_HEADINGS)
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
    tagged = sum(len(r) > 1 and any(columns.is_tag(c.strip(' "\r\n')) for c in r) for r in rows)
    return tagged > len(rows) / 2


def _rows(file: InputFile, delimiter: str, skipped: int) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    # Tab-separated files are mostly written without quoting, and then " is a token.
    bare_quotes = delimiter == "\t" and any('"' in line.split("\t") for line in file.head())
    reader = csv.reader(
        islice(file.lines(), skipped, None),
        delimiter=delimiter,
        strict=delimiter != "\t",
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if bare_quotes else csv.QUOTE_MINIMAL,
    )
    line = skipped + 1
    try:
        for row in reader:
            yield row, line
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise LaminerError(
            f"{file.name}, line {line}: this is not CSV ({error}). Put a cell that holds a "
            "quotation mark in quotation marks, and double its own."
        ) from None


def _fitted(row: list[str], width: int, name: str, line: int) -> list[str]:
    if "".join(row[width:]).strip():
        raise LaminerError(
            f"{name}, line {line}: there are {len(row)} cells for {width} columns. Put a cell that "
            "holds the separator in quotation marks."
        )
    return row[:width] + [""] * (width - len(row))


def _records(rows: Iterable[Row], headings: list[str], name: str) -> Iterator[Record]:
    keys = [h if h and h not in headings[:i] else f"column {i + 1}" for i, h in enumerate(headings)]
    for row, line in rows:
        if not "".join(row).strip():
            continue
        cells = zip(keys, headings, _fitted(row, len(keys), name, line), strict=True)
        record: dict[str, Any] = {key: cell for key, heading, cell in cells if heading or cell}
        for key in record.keys() & {"label", "labels", "entities", "spans"}:
            if record[key].startswith("["):  # as Label Studio exports spans
                with suppress(ValueError):
                    record[key] = json.loads(record[key])
        yield record, Source(name, line)


def _grid(rows: Iterable[Row], headings: list[str], name: str) -> columns.Grid:
    """A sentence ends at an empty row, or where its id changes. An empty id repeats the last."""
    sentence_column, document_column = (
        next((i for i, heading in enumerate(headings) if pattern.fullmatch(heading.lower())), None)
        for pattern in (_SENTENCE_HEADING, _DOCUMENT_HEADING)
    )
    grid, width = columns.Grid(headings=headings), len(headings)
    cells: list[list[str]] = []
    sentence_id, document_id, ended, marked = "", "", True, False
    for row, line in rows:
        if not any(row) or columns.DOCUMENT_MARK in row:
            ended, marked = True, marked or any(row)
            continue
        if row == headings:  # files that were joined
            continue
        if len(row) != (width := width or len(row)):
            row = _fitted(row, width, name, line)
        if document_column is not None and row[document_column] not in ("", document_id):
            document_id, ended, marked = row[document_column], True, True
        if sentence_column is not None:  # then only the ids count, and not an empty row
            ended = marked or not cells or row[sentence_column] not in ("", sentence_id)
            sentence_id = row[sentence_column] or sentence_id
        if ended:
            grid.sentences.append(Sentence(len(cells), marked, document_id or None))
            grid.sentences[0].starts_document |= marked
            ended = marked = False
        cells.append(row)
        grid.lines.append(line)
    grid.columns = [list(map(itemgetter(column), cells)) for column in range(width)]
    for column in (column for column in grid.columns if " \n" in "\n".join(column) + "\n"):
        column[:] = [cell.rstrip(" ") for cell in column]
    return grid


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """A cell that a spreadsheet would run as a formula gets an apostrophe before it."""

    def text(value: object) -> str:
        cell = "" if value is None else str(value)
        return f"'{cell}" if _FORMULA.match(cell) else cell

    def rows(document: Document, number: int) -> list[Sequence[object]]:
        name = text(number if document.id is None else document.id)
        return [
            (name, e.start, e.end, text(e.label), text(e.text), e.score) for e in document.entities
        ]

    headings: list[Sequence[object]] = [("id", "start", "end", "label", "text", "score")]
    for group in chain([headings], (rows(d, number) for number, d in enumerate(documents, 1))):
        buffer = io.StringIO()
        # Quoted, a cell is not cut at a semicolon by a spreadsheet that separates with those.
        csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(group)
        yield buffer.getvalue()
