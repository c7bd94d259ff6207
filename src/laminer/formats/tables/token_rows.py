"""A table with a token on each row as a grid: which rows are tokens, and where sentences start."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import compress, count

from laminer.formats.columns.boundaries import changes
from laminer.formats.columns.grid import DOCUMENT_MARK, Grid
from laminer.formats.columns.token_table import Sentence

_NUMBER = r"[ _.-]?(?:#|id|idx|index|no|nr|num|number)?\.?"
_SENTENCE_HEADING = re.compile(rf"sent(?:ence)?{_NUMBER}|s_?id")
_DOCUMENT_HEADING = re.compile(rf"doc(?:ument)?{_NUMBER}")
_RULE = re.compile(r":?-{3,}:?|")  # under the headings of a table in Markdown


def token_grid(columns: list[list[str]], lines: list[int], headings: list[str]) -> Grid:
    """A sentence ends where its id changes or, without ids, at an empty row."""
    while len(columns) > 1 and not any(columns[-1]) and not any(headings[-1:]):
        columns, headings = columns[:-1], headings[:-1]
    blanks = [row for row in _rows_of("", columns[-1]) if not any(c[row] for c in columns)]
    marks = {row for column in columns for row in _rows_of(DOCUMENT_MARK, column)}
    maybe_headings = _rows_of(headings[0], columns[0]) if headings else ()
    # Files that were joined repeat their headings.
    repeats = [row for row in maybe_headings if [c[row] for c in columns] == headings]
    ruled = [0] if headings and lines and all(_RULE.fullmatch(c[0]) for c in columns) else []
    if others := sorted({*blanks, *marks, *repeats, *ruled}):
        is_token = [True] * len(lines)
        for row in others:
            is_token[row] = False
        columns = [list(compress(column, is_token)) for column in columns]
        lines = list(compress(lines, is_token))

    def starts(pattern: re.Pattern[str], otherwise: Iterable[int]) -> dict[int, str | None]:
        for heading, column in zip(headings, columns, strict=False):
            if pattern.fullmatch(heading.lower()):
                return changes(column)
        return dict.fromkeys(row - bisect_left(others, row) for row in otherwise)

    documents = starts(_DOCUMENT_HEADING, marks)
    grid = Grid(columns, lines, headings=headings)
    for first in sorted({0, *documents, *starts(_SENTENCE_HEADING, blanks)} - {len(lines)}):
        opens = first in documents or (first == 0 and bool(documents))
        grid.sentences.append(Sentence(first, opens, documents.get(first)))
    return grid


def _rows_of(value: str, column: list[str]) -> list[int]:
    return list(compress(count(), map(value.__eq__, column))) if value in set(column) else []
