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
