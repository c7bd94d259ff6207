"""A sentence on each line, with a tag attached to each word: Oslo|B-LOC, Oslo/B-LOC, Oslo_B-LOC."""

import re
from collections.abc import Iterator

from laminer.documents import Document
from laminer.errors import LaminerError, shorten
from laminer.formats.columns import boundaries, conll, token_table
from laminer.formats.columns.grid import DOCUMENT_MARK, Grid
from laminer.formats.columns.tags import is_tag, is_tag_column
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile, with_plain_line_ends
from laminer.formats.options import ReadOptions

_SEPARATORS = "|/_\\"
_PIPED = re.compile(r"(.[^|]*)(?:\|[^|]*)?\|([^|]+)")
_UNDERSCORED = re.compile(r"(.+?)_([BIESLU]-.+|[^_]+)")


def detect(file: InputFile, options: ReadOptions) -> bool:
    return _separator(file) is not None


def _separator(file: InputFile) -> str | None:
    """One that stands before tags in nearly all words. Parts of speech alone do not count."""
    rows = [line.split() for line in file.head() if not line.startswith(("# ", DOCUMENT_MARK))]
    words = [word for row in rows for word in row[:200]]
    for separator in _SEPARATORS:
        parts = [word.split(separator)[1:] for word in words if separator in word[1:]]
        if len(parts) < max(2, 0.9 * len(words)) or (separator == "|" and max(map(len, rows)) < 2):
            continue
        tagged = sum(any(map(is_tag, fields)) for fields in parts)
        if tagged > len(parts) / 4 or is_tag_column(fields[-1] for fields in parts):
            return separator
    return None


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    separator = _separator(file) or "|"
    first = [word for word in file.first_row().split() if separator in word]
    width = 1 + min((word.count(separator) for word in first), default=1)
    one_per_line = all(len(line.split()) < 2 for line in file.head()) and separator != "|"
    pattern = {"|": _PIPED, "_": _UNDERSCORED}.get(separator)
    if separator == "|" and width > 2 and all(is_tag(word.split("|")[-2]) for word in first):
        pattern = None  # two tags on each word, which are chosen between as columns are
    grid = Grid([[] for _ in range(2 if pattern else width)])
    starts, marked = True, False
    for number, line in enumerate(
        with_plain_line_ends(
            boundaries.bounded_text(file, []) if one_per_line else file.text()
        ).split("\n"),
        1,
    ):
        if not (tokens := line.split()) or line.startswith(("# ", DOCUMENT_MARK)):
            starts, marked = True, marked or line.startswith(DOCUMENT_MARK)
            continue
        if starts or not one_per_line:
            grid.sentences.append(token_table.Sentence(len(grid.lines), marked))
        starts = marked = False
        for token in tokens:
            match = pattern.fullmatch(token) if pattern else None
            fields = (
                list(match.groups())
                if match
                else []
                if pattern
                else token.rsplit(separator, width - 1)
            )
            if len(fields) != len(grid.columns):
                raise LaminerError(
                    f"{file.name}, line {number}: {shorten(token)} has no tag. Write each token "
                    f"as Oslo{separator}B-LOC."
                )
            for column, value in zip(grid.columns, fields, strict=True):
                column.append(value)
            grid.lines.append(number)
    return conll.read_grid(grid, file.name, options)


FORMAT = Format("spacy-iob", read, detect=detect, aliases=("tagged-words",))
