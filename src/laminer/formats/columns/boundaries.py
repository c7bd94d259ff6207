"""Where sentences end in columns that say so with ids or marks, and not with blank lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise

from laminer.documents import MAX_CHARACTERS
from laminer.errors import LaminerError
from laminer.formats.columns.grid import Grid
from laminer.formats.columns.tags import is_tag
from laminer.formats.columns.token_table import Sentence
from laminer.formats.io.inputs import InputFile
from laminer.formats.names import plain

_DIGIT = re.compile(r"\d")
_BREAK = re.compile(rb"\n[\0 \t\r,;]*+\n|\r\0?\r|-DOCSTART-")


def bounded_text(file: InputFile, first_rows: Sequence[Sequence[str]]) -> str:
    """The whole file, unless it goes on for too long without the end of a sentence."""
    columns = zip(*filter(None, first_rows[1:]), strict=False)
    if any(numbers_groups(column) and len(set(column) - {""}) > 1 for column in columns):
        return file.text()

    def watch(chunks: Iterator[bytes]) -> Iterator[bytes]:
        unbroken = 0
        for chunk in chunks:
            unbroken = 0 if _BREAK.search(chunk) else unbroken + len(chunk)
            if unbroken > MAX_CHARACTERS:
                raise LaminerError(
                    f"{file.name}: columns may run for at most {MAX_CHARACTERS:,} bytes without "
                    "the end of a sentence. Put a blank line after each sentence."
                )
            yield chunk

    return file.text(watch)


def changes(ids: Sequence[str]) -> dict[int, str | None]:
    """The rows at which the id changes, with that id. An empty one repeats the last."""
    found: dict[int, str | None] = {}
    last = None
    for row in compress(count(), ids):
        if ids[row] != last:
            found[row] = last = ids[row]
    return found


def numbers_groups(column: Sequence[str]) -> bool:
    """Whether a column holds ids: values with a digit, each on one unbroken run of rows."""
    if not _DIGIT.search(column[0]) or is_tag(column[0]):
        return False
    ids = list(changes(column).values())
    if len(ids) > 0.8 * len(column) or not all(_DIGIT.search(id or "") for id in ids):
        return False
    # Sentence numbers may start again in each document.
    counting = all(id and id.isdecimal() and len(id) < 10 for id in ids) and all(
        int(b or 0) in (int(a or 0) + 1, int(ids[0] or 0)) for a, b in pairwise(ids)
    )
    return counting or len(set(ids)) == len(ids)


def add_stated_ends(grid: Grid, words: list[str], layers: list[list[str]], used: set[int]) -> None:
    """Cut the grid's sentences where the columns that are not `used` say that one ends."""
    starts: set[int] = set()
    for index, first in enumerate(grid.first_row):
        if index in used or not _DIGIT.search(first):
            continue
        if len(grid.sentences) == 1:
            starts |= _group_starts(grid.columns[index])
        elif index < min(used) and numbers_groups(grid.columns[index]):
            # Beside blank lines, ids count only before the tokens, and if they tell more.
            starts |= changes(grid.columns[index]).keys()
    if len(starts) > len(grid.sentences):
        grid.sentences = [s for s in grid.sentences if s.first in starts or s.starts_document]
    else:
        starts = set()
    headings = list(map(plain, grid.headings))
    has_marks = "misc" in headings and len(headings) == len(grid.columns)
    marks = grid.columns[headings.index("misc")] if has_marks else []
    # HIPE's sentences were cut by a program, at times inside an entity.
    ends = (row for row, mark in enumerate(marks[:-1], 1) if "EndOfSentence" in mark)
    starts |= {row for row in ends if not any(tags[row].startswith("I-") for tags in layers)}
    if starts:
        known = {sentence.first: sentence for sentence in grid.sentences}
        grid.sentences = [known.get(row) or Sentence(row) for row in sorted({*starts, *known})]
    joined = ["NoSpaceAfter" in mark or "SpaceAfter=No" in mark for mark in marks]
    if any(joined):
        spell(grid.sentences, words, joined)


def _group_starts(column: list[str]) -> set[int]:
    if numbers_groups(column):
        return set(changes(column))
    # An index of tokens starts again in each sentence.
    first, position = column[0], 0
    for value in column if first in ("0", "1") else ["no index"]:
        position = int(first) if value == first else position + 1
        if value != str(position):
            return set()
    return {row for row, value in enumerate(column) if value == first}


def spell(sentences: list[Sentence], words: list[str], joined: list[bool]) -> None:
    """Give a text to the sentences without one. `joined` marks tokens with no space after them."""
    bounds = pairwise([*(sentence.first for sentence in sentences), len(words)])
    for sentence, (a, b) in zip(sentences, bounds, strict=True):
        if sentence.text is None:
            sentence.text = "".join(words[i] + " " * (not joined[i]) for i in range(a, b)).rstrip(
                " "
            )
