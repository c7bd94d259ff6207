"""CSV with a token on each row, or with a column of texts."""

import csv
import dataclasses
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import methodcaller
from typing import Any

from laminer.documents import MAX_CHARACTERS, Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.columns import boundaries, conll
from laminer.formats.columns.grid import Grid, looks_like_columns
from laminer.formats.format import Format
from laminer.formats.io import literals
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.options import ReadOptions
from laminer.formats.records import dialects
from laminer.formats.records.fields import Record
from laminer.formats.tables import entity_table
from laminer.formats.tables.survey import Table, is_annotation, survey
from laminer.formats.tables.token_rows import token_grid

Rows = tuple[list[list[str]], Sequence[int]]  # some rows, and the line on which each starts

_ANNOTATION_NAMES = {*names.SPANS_NAMES, *names.TAG_NAMES}
_NO_ROW: Rows = ([[]], [1])
_TOKEN_ROWS_AT_ONCE = 1000
_FENCE = "```"  # around a table that was copied from Markdown
_HOW_TO_QUOTE = "Put a cell that holds a quotation mark in quotation marks, and double its own."
_LINE_END = re.compile(r"\r\n?|\n")


def detect(file: InputFile, options: ReadOptions) -> bool:
    """Tabs mean columns, unless a heading numbers the sentences or a row holds a whole text."""
    head = file.head()
    delimiter, skipped, kind, headed = survey(head, options)
    if kind == "sentences":
        return True
    if kind == "texts":
        return suffix(file.path) == ".tsv"
    if delimiter == "\t":
        return headed and bool(re.search(r'(?i)(^|\t)"?(sent|doc)', head[skipped]))
    return kind is not None and len(head) > 2 and (headed or not looks_like_columns(head))


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    if not file.opening():
        return
    table = survey(file.head(), options)
    if table.kind == "tokens":
        yield from _read_tokens(file, table, options)
        return
    rows = _rows(file.lines(), file, table, _has_bare_quotes(file.head(), table), 1)
    first = next(rows, _NO_ROW)
    headings = [name.strip() for name in first[0][0]]
    has_offsets = names.find(headings, names.START_NAMES) and names.find(headings, names.END_NAMES)
    if table.kind is None and has_offsets and not options.column:
        raise LaminerError(
            f"{file.name} seems to list spans ({shorten(', '.join(headings), 80)}), but has no "
            "column 'text'. If their texts are in another file, add them in such a column; if "
            "they are in this one, name their column with --column."
        )
    if table.kind is None:
        raise LaminerError(
            f"{file.name} has no column {options.column or 'text'!r}. Its first row is "
            f"{shorten(', '.join(headings), 80)}; name the column of texts with --column, or read "
            "the file as it is with --format text."
        )
    if not table.headed:
        rows, headings = chain([first], rows), [""] * len(headings)
    keys = _keys(headings)
    if any(line.startswith(_FENCE) for line in file.head()[: table.skipped]):
        rows = (numbered for numbered in rows if numbered[0] != [[_FENCE]])
    records = _records(rows, keys, headings, file.name)
    if (opening := next(records, None)) is None:
        return
    column = _text_column(opening[0], keys, options)
    if options.layer and options.layer.isdecimal() and 0 < int(options.layer[:9]) <= len(keys):
        options = dataclasses.replace(options, layer=keys[int(options.layer) - 1])
    options = dataclasses.replace(options, column=column)
    decoded = ((_decoded(record, options), source) for record, source in chain([opening], records))
    yield from dialects.documents(decoded, options)


def _read_tokens(file: InputFile, table: Table, options: ReadOptions) -> Iterator[Document]:
    first_rows = [line.strip().split(table.delimiter) for line in file.head()[table.skipped :]]
    text = boundaries.bounded_text(file, [row for row in first_rows if any(row)])
    bare = '"' in text and _has_bare_quotes(io.StringIO(text, newline=""), table)
    rows = _rows(io.StringIO(text, newline=""), file, table, bare, _TOKEN_ROWS_AT_ONCE)
    headings = [name.strip() for name in next(rows)[0][0]] if table.headed else []
    rows = _with_closed_quotes(rows, table.delimiter, file.name)
    return conll.read_grid(_grid(rows, headings, file.name), file.name, options)


def _with_closed_quotes(numbered: Iterable[Rows], delimiter: str, name: str) -> Iterator[Rows]:
    """Tokens such as `"Hello` and `there"` would make one cell of all the rows between them."""
    for rows, starts in numbered:
        one_line_each = isinstance(starts, range)
        for row, line in () if one_line_each else zip(rows, starts, strict=True):
            lines = list(filter(str.strip, _LINE_END.split(delimiter.join(row))))
            if len(lines) > 1 and all(part.count(delimiter) == len(row) - 1 for part in lines):
                raise LaminerError(
                    f"{name}, line {line}: a quotation mark opens a cell that takes in the next "
                    f"rows. {_HOW_TO_QUOTE}"
                )
        yield rows, starts


def _has_bare_quotes(lines: Iterable[str], table: Table) -> bool:
    """Whether " is an ordinary character, as in most TSV files.

    That shows in a line that has all its cells if quotes are ignored, but cannot be CSV.
    """
    delimiter, lines = table.delimiter, islice(lines, table.skipped, None)
    first = next(lines, "")
    width = first.count(delimiter)
    if not width or (delimiter != "\t" and table.kind != "tokens"):
        return False
    for line, following in pairwise(chain([first], lines, [""])):
        if '"' not in line or line.count(delimiter) != width:
            continue
        if following.strip() and following.count(delimiter) != width:
            continue  # the first line of a cell that has several
        if delimiter == "\t" or '"' in line.rstrip("\r\n").split(delimiter):
            try:
                next(csv.reader([line], delimiter=delimiter, strict=True))
            except csv.Error:
                return True
    return False


def _rows(
    lines: Iterable[str], file: InputFile, table: Table, bare_quotes: bool, size: int
) -> Iterator[Rows]:
    """The first row alone, then `size` at a time."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    skipped = table.skipped
    reader = csv.reader(
        islice(lines, skipped, None),
        delimiter=table.delimiter,
        strict=True,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if bare_quotes else csv.QUOTE_MINIMAL,
    )
    for wanted in chain([1], repeat(size)):
        rows: list[list[str]] = []
        first = skipped + reader.line_num + 1
        try:
            rows.extend(islice(reader, wanted))
        except csv.Error as error:
            place = f"{file.name}, line {_starts(rows, first)[-1]}"
            if "field limit" in str(error):
                raise LaminerError(
                    f"{place}: a cell may have at most {MAX_CHARACTERS:,} characters. Split its "
                    "text, or close the quotation mark that is left open."
                ) from None
            raise LaminerError(f"{place}: this is not CSV ({error}). {_HOW_TO_QUOTE}") from None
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


def _keys(headings: list[str]) -> list[str]:
    """A column whose heading is empty or taken is named by its number."""
    firsts = {heading: index for index, heading in reversed(list(enumerate(headings)))}
    return [h if h and firsts[h] == i else f"column {i + 1}" for i, h in enumerate(headings)]


def _records(
    rows: Iterable[Rows], keys: list[str], headings: list[str], name: str
) -> Iterator[Record]:
    for (row,), (line,) in rows:
        if "".join(row).strip():
            cells = zip(keys, headings, _fitted(row, len(keys), name, line), strict=True)
            yield {key: cell for key, heading, cell in cells if heading or cell}, Source(name, line)


def _text_column(first: dict[str, str], keys: list[str], options: ReadOptions) -> str | None:
    wanted = options.column or "text"
    if key := names.find(keys, [names.plain(wanted)]):
        listed = [k for k in keys if k != key and first.get(k, "").startswith("[")]
        return None if names.find(listed, names.TOKEN_NAMES) and not options.column else key
    if wanted.isdecimal() and 0 < int(wanted[:9]) <= len(keys):
        return keys[int(wanted) - 1]
    if options.column or "annotation_id" in keys:
        return options.column
    others = [key for key, cell in first.items() if not is_annotation(cell)] or keys
    named = names.find(others, (*names.TOKEN_NAMES, *names.TEXT_NAMES))
    return named or max(others, key=lambda key: len(first.get(key, "")))


def _decoded(record: dict[str, Any], options: ReadOptions) -> dict[str, Any]:
    """Cells that spell annotations, or the tokens beside them, become lists. Others stay text."""
    lists = {k: v for k, cell in record.items() if (v := literals.cell_value(cell)) is not None}
    is_export = "annotation_id" in record  # of Label Studio, where a tag may have any name
    annotations = {
        key: value
        for key, value in lists.items()
        if key != options.column
        and (
            is_export
            or names.plain(key) in _ANNOTATION_NAMES
            or key == options.layer
            or is_annotation(record[key])
        )
    }
    for key, value in lists.items():
        is_tokens = key == options.column or names.plain(key) in names.TOKEN_NAMES
        if is_tokens and isinstance(value, list) and (annotations or names.plain(key) != "text"):
            annotations[key] = value
    return record | annotations


def _grid(numbered: Iterable[Rows], headings: list[str], name: str) -> Grid:
    flat: list[str] = []
    lines: list[int] = []
    width = len(headings)
    # Few cells are distinct, and sharing them keeps every later pass in the processor's cache.
    trimmed = cache(methodcaller("rstrip", " "))
    for rows, starts in numbered:
        if any(row and row[0] == _FENCE for row in rows[-50:]):
            rows = [[] if "".join(row) == _FENCE else row for row in rows]
        if width := width or next(filter(None, map(len, rows)), 0):
            if set(map(len, rows)) != {width}:
                rows = list(map(_fitted, rows, repeat(width), repeat(name), starts))
            flat += map(trimmed, chain.from_iterable(rows))
            lines += starts
    if not width:
        return Grid()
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
