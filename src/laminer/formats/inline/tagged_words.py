"""A sentence on each line, with a tag attached to each word: Oslo|B-LOC."""

import re
from collections.abc import Iterator

from laminer.documents import Document
from laminer.errors import LaminerError, shorten
from laminer.formats.columns import conll, token_table
from laminer.formats.columns.grid import Grid
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions

_IOB_TOKEN = re.compile(r"(.[^|]*)(?:\|[^|]*)?\|([^|]+)")
_PIPED_TAG = re.compile(r"\S+\|(?:O|[BIESLU]-\S+)")


def detect(file: InputFile, options: ReadOptions) -> bool:
    return len(tokens := file.first_row().split()) > 1 and all(map(_PIPED_TAG.fullmatch, tokens))


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    grid = Grid([[], []])
    for number, line in enumerate(file.lines(), 1):
        if tokens := line.split():
            grid.sentences.append(token_table.Sentence(len(grid.lines)))
        for token in tokens:
            if not (match := _IOB_TOKEN.fullmatch(token)):
                raise LaminerError(
                    f"{file.name}, line {number}: {shorten(token)} has no tag. Write each token "
                    "as Oslo|B-LOC."
                )
            grid.columns[0].append(match[1])
            grid.columns[1].append(match[2])
            grid.lines.append(number)
    return conll.read_grid(grid, file.name, options)


FORMAT = Format("spacy-iob", read, detect=detect)
