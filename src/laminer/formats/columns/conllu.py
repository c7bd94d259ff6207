"""CoNLL-U (universaldependencies.org/format.html), with entity tags in MISC or a further column."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.columns import boundaries, conll, tags, token_table
from laminer.formats.columns.grid import Grid, parse_grid
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions
from laminer.text.schemes import Chunk

_MISC = 9
_USUAL_KEYS = ("name", "ne", "ner", "ner_tag", "")  # the last is for a tag without a key
_ROW = re.compile(r"\d+(?:-\d+)?(?:\t[^\t]+){5}\t(?:\d+|_)(?:\t[^\t]+){3}")
_MENTION = re.compile(r"(\(?)([^()]+)(\)?)")


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    grid = parse_grid(boundaries.bounded_text(file, []), file.name)
    if not grid.lines:
        return
    if len(grid.columns) <= _MISC:
        if not any(tags.is_tag_column(set(column)) for column in grid.columns):
            raise LaminerError(
                f"{file.name}, line {grid.lines[0]}: CoNLL-U has 10 columns with tabs between "
                f"them, and this has {len(grid.columns)}. For other columns, use --format conll."
            )
        yield from conll.read_grid(grid, file.name, options)
        return
    words, lines, layers = grid.columns[1], grid.lines, _layers(grid, file, options)
    joined = ["SpaceAfter=No" in misc for misc in grid.columns[_MISC]]
    if not "".join(grid.columns[0]).isdecimal():
        rows = _written_rows(grid, layers, joined)
        for sentence in grid.sentences:
            sentence.first = bisect_left(rows, sentence.first)
        words, lines = [words[row] for row in rows], [lines[row] for row in rows]
        joined, layers = [joined[row] for row in rows], [[t[row] for row in rows] for t in layers]
        grid.sentences = list({s.first: s for s in grid.sentences if s.first < len(rows)}.values())
        if not rows:
            return
    boundaries.spell(grid.sentences, words, joined)
    table = token_table.TokenTable(words, layers, lines, grid.sentences, grid.labels)
    yield from token_table.documents(table, file.name, options)


def _layers(grid: Grid, file: InputFile, options: ReadOptions) -> list[list[str]]:
    """The tags under a usual key, or else under any key whose values are tags."""
    for column in (grid.columns[index] for index in range(_MISC, len(grid.columns))):
        by_key: defaultdict[str, dict[str, str]] = defaultdict(dict)  # key -> cell -> value
        for cell in set(column):
            for part in cell.split("|"):
                key, equals, value = part.partition("=")
                if equals and value not in ("", "_"):
                    by_key[key.lower()][cell] = value
                elif not equals and tags.is_tag(part):
                    by_key[""][cell] = part
        tagged = (k for k in sorted(by_key) if tags.is_tag_column({"O", *by_key[k].values()}))
        keys = [options.layer.lower()] if options.layer else [*_USUAL_KEYS, *tagged, "entity"]
        for key in filter(by_key.__contains__, keys):
            values = list(map(by_key[key].get, column, repeat("O")))
            if key == "entity" and any(value[0] == "(" for value in by_key[key].values()):
                return _mentions(values, grid, file)
            return tags.tag_layers(values, grid.lines, file.name, options)
    if options.layer:
        raise LaminerError(f"{file.name}: no token has {options.layer}= in its MISC column.")
    return []


def _mentions(values: list[str], grid: Grid, file: InputFile) -> list[list[str]]:
    """The brackets of GUM and CorefUD: `(7-person-new` opens a mention, and `7)` closes it."""
    declared = re.search(r"# global\.Entity = (\S+)", "".join(file.head()))
    fields = declared[1].split("-") if declared else ["GRP", "etype"]
    kind = next((i for i, name in enumerate(fields) if name in ("etype", "entity")), 1)
    group = next((i for i, name in enumerate(fields) if name in ("GRP", "eid")), 0)
    opened: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    chunks = []
    for row, value in enumerate(values):
        for opens, content, closes in _MENTION.findall(value) if value != "O" else ():
            parts = content.split("-")
            stack = opened[parts[group] if len(parts) > group else content]
            if opens:
                stack.append((row, parts[kind] if len(parts) > kind else ""))
            if closes and not stack:
                raise tags.unbalanced(file.name, grid.lines[row])
            if closes:
                start, label = stack.pop()
                chunks.append(Chunk(start, row + 1, label))
    for stack in filter(None, opened.values()):
        raise tags.unbalanced(file.name, grid.lines[stack[0][0]])
    typed = [chunk for chunk in chunks if chunk.label]  # the others only show coreference
    return tags.layers_of(typed, len(values), file.name) if typed else []


def _written_rows(grid: Grid, layers: list[list[str]], joined: list[bool]) -> list[int]:
    """The rows that spell the text: "do" and "n't", but "zum" and not "zu dem", and no empty node.

    A contraction that stands for its words takes their tag, and words that stand for a
    contraction take its spacing.
    """
    ids, words = grid.columns[0], grid.columns[1]
    rows, resume = [], 0
    for row, number in enumerate(ids):
        if row < resume or "." in number:
            continue
        if span := re.fullmatch(r"(\d{1,6})-(\d{1,6})", number):
            parts = slice(row + 1, row + 2 + max(int(span[2]) - int(span[1]), 0))
            if words[parts] and "".join(words[parts]) == words[row]:
                last = row + len(words[parts])
                joined[parts] = [True] * (last - row - 1) + [joined[row] or joined[last]]
                continue
            for layer in layers:
                layer[row] = next((tag for tag in layer[row : parts.stop] if tag != "O"), "O")
            resume = parts.stop
        rows.append(row)
    return rows


FORMAT = Format("conllu", read, (".conllu",), lambda file, _: bool(_ROW.match(file.first_row())))
