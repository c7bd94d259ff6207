"""CSV with a token on each row, or with a column of texts."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from laminer.documents import MAX_CHARACTERS, Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats import columns, conll, records
from laminer.formats.files import InputFile
from laminer.formats.json_records import Record
from laminer.formats.options import ReadOptions
from laminer.formats.token_table import Sentence

Row = tuple[list[str], int]

_SENTENCE_HEADING = re.compile(r"sent(?:ence)?[ _]?(?:#|id|idx|no|num|number)?")
_DOCUMENT_HEADING = re.compile(r"doc(?:ument)?[ _]?(?:#|id|idx|no|num|number)?")
_ROWS_ABOVE_HEADINGS = 20


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    if not "".join(file.head()).strip():
        return
    delimiter, skipped, kind = survey(file.head(), options)
    lines = file.lines() if kind == "texts" else io.StringIO(file.text(), newline="")
    rows = _rows(lines, file, delimiter, skipped)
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


def _rows(lines: Iterable[str], file: InputFile, delimiter: str, skipped: int) -> Iterator[Row]:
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


def _grid(numbered: Iterable[Row], headings: list[str], name: str) -> columns.Grid:
    """A sentence ends where its id changes or, without ids, at an empty row."""
    flat: list[str] = []
    lines, width = [], len(headings)
    for row, line in numbered:
        if width := width or len(row):
            flat += row if len(row) == width else _fitted(row, width, name, line)
            lines.append(line)
    table = np.fromiter(flat, object, len(flat)).reshape(-1, width)
    filled = table.astype(bool)
    blank = filled.sum(axis=1) == 0
    marks = np.zeros(len(table), bool)
    if columns.DOCUMENT_MARK in flat:
        marks = (table == columns.DOCUMENT_MARK).sum(axis=1) > 0
    is_token = ~(blank | marks)
    for index in np.flatnonzero(table[:, 0] == headings[0]) if headings else ():
        is_token[index] &= table[index].tolist() != headings  # as in files that were joined
    kept = np.flatnonzero(is_token)

    def starts(pattern: re.Pattern[str], otherwise: NDArray[np.bool_]) -> dict[int, str | None]:
        """The tokens at which an id changes, with that id. An empty one repeats the last."""
        for column, heading in enumerate(headings):
            if pattern.fullmatch(heading.lower()):
                given = np.flatnonzero(filled[kept, column])
                ids = table[kept[given], column]
                changes = np.append(True, ids[1:] != ids[:-1])[: len(ids)]
                return dict(zip(given[changes].tolist(), ids[changes], strict=True))
        return dict.fromkeys(kept.searchsorted(np.flatnonzero(otherwise)).tolist())

    documents = starts(_DOCUMENT_HEADING, marks)
    grid = columns.Grid([], np.array(lines, int)[kept].tolist(), headings=headings)
    for first in sorted({0, *documents, *starts(_SENTENCE_HEADING, blank)} - {len(kept)}):
        opens = first in documents or (first == 0 and bool(documents))
        grid.sentences.append(Sentence(first, opens, documents.get(first)))
    grid.columns = [table[kept, column].tolist() for column in range(width)]
    for cells in (cells for cells in grid.columns if " \n" in "\n".join(cells) + "\n"):
        cells[:] = [cell.rstrip(" ") for cell in cells]
    return grid
