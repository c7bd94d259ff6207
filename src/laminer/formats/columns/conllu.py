"""CoNLL-U (universaldependencies.org/format.html), with entity tags in MISC or a further column."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise, repeat

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.columns import layout, token_table
from laminer.formats.columns.grid import (
    Grid,
    parse_grid,
)
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions

_MISC = 9
_USUAL_KEYS = "(?i:name|ne|ner|ner_tag)"
_ROW = re.compile(r"\d+(?:-\d+)?(?:\t[^\t]+){5}\t(?:\d+|_)(?:\t[^\t]+){3}")


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    grid = parse_grid(file.text(), file.name)
    if not grid.lines:
        return
    if len(grid.columns) <= _MISC:
        raise LaminerError(
            f"{file.name}, line {grid.lines[0]}: CoNLL-U has 10 columns with tabs between them, "
            f"and this has {len(grid.columns)}. For other columns, use --format conll."
        )
    words, misc, lines = grid.columns[1], grid.columns[_MISC], grid.lines
    tags = _tags(grid, file.name, options)
    if not "".join(grid.columns[0]).isdecimal():
        rows = _written_rows(grid, tags or ["O"] * len(words))
        for sentence in grid.sentences:
            sentence.first = bisect_left(rows, sentence.first)
        words, misc, lines = (
            [words[r] for r in rows],
            [misc[r] for r in rows],
            [lines[r] for r in rows],
        )
        tags = tags and [tags[row] for row in rows]
    bounds = pairwise([*(sentence.first for sentence in grid.sentences), len(words)])
    for sentence, (a, b) in zip(grid.sentences, bounds, strict=True):
        if sentence.text is None:
            spaced = (words[i] + " " * ("SpaceAfter=No" not in misc[i]) for i in range(a, b))
            sentence.text = "".join(spaced).rstrip(" ")
    layers = [layout.checked_tags(tags, lines, file.name, options.tag_names)] if tags else []
    table = token_table.TokenTable(words, layers, lines, grid.sentences, grid.labels)
    yield from token_table.documents(table, file.name, options)


def _tags(grid: Grid, name: str, options: ReadOptions) -> list[str] | None:
    key = re.escape(options.layer) if options.layer else _USUAL_KEYS
    pattern = re.compile(rf"(?:^|\|)(?:{key}=|(?=O(?:\||$)|[BIESLU]-))([^|]+)")
    for column in (grid.columns[index] for index in range(_MISC, len(grid.columns))):
        found = {value: match[1] for value in set(column) if (match := pattern.search(value))}
        if found:
            return list(map(found.get, column, repeat("O")))
    if options.layer:
        raise LaminerError(f"{name}: no token has {options.layer}= in its MISC column.")
    return None


def _written_rows(grid: Grid, tags: list[str]) -> list[int]:
    """The rows that spell the text: "do" and "n't", but "zum" and not "zu dem", and no empty node.

    A contraction that stands for its words takes their tag.
    """
    ids, words = grid.columns[0], grid.columns[1]
    rows, resume = [], 0
    for row, number in enumerate(ids):
        if row < resume or "." in number:
            continue
        if span := re.fullmatch(r"(\d+)-(\d+)", number):
            parts = slice(row + 1, row + 2 + int(span[2]) - int(span[1]))
            if "".join(words[parts]) == words[row]:
                continue
            tags[row] = next((tag for tag in tags[row : parts.stop] if tag != "O"), "O")
            resume = parts.stop
        rows.append(row)
    return rows


FORMAT = Format("conllu", read, (".conllu",), lambda file, _: bool(_ROW.match(file.first_row())))
