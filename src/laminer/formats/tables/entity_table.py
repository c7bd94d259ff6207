"""A CSV of entities that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from laminer.documents import Document
from laminer.formats.options import WriteOptions

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    def rows(document: Document, number: int) -> list[Sequence[object]]:
        name = number if document.id is None else document.id
        return [(name, e.start, e.end, e.label, e.text, e.score) for e in document.entities]

    groups = (rows(document, number) for number, document in enumerate(documents, 1))
    return write_rows(("id", "start", "end", "label", "text", "score"), groups)


def write_rows(
    headings: Sequence[str], groups: Iterable[Iterable[Sequence[object]]]
) -> Iterator[str]:
    """One piece of CSV for each group of rows. The first column holds ids, which are text."""
    for group in chain([[headings]], groups):
        buffer = io.StringIO()
        # Quoted, a cell is not cut at a semicolon by a spreadsheet that separates with those.
        csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(
            map(_harmless, (str(key), *cells)) for key, *cells in group
        )
        yield buffer.getvalue()


def _harmless(cell: object) -> object:
    """A cell that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
