"""Phrase lists: a phrase on each line, then a tab, a semicolon or in .csv a comma, and its label.

Without labels, the file's name is the label: DRUG.txt.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from laminer.errors import LaminerError, PathLike, shorten
from laminer.formats.io.inputs import InputFile, suffix

MAX_PHRASES = 2_000_000
_MAX_CHARACTERS = 300
_WITH_LABEL = re.compile(r"[,;\t][^\W\d][\w-]*$")
_HEADINGS = {"phrase", "text", "name", "pattern", "term", "entity"}


def read_phrases(paths: Iterable[PathLike], encoding: str = "utf-8") -> list[tuple[str, str]]:
    """Pairs of a phrase and its label."""
    pairs: list[tuple[str, str]] = []
    for path in paths:
        before = len(pairs)
        for pair in _read(path, encoding):
            pairs.append(pair)
            if len(pairs) > MAX_PHRASES:
                raise LaminerError(f"{path}: phrase lists may hold {MAX_PHRASES:,} phrases in all.")
        if len(pairs) == before:
            raise LaminerError(f"{path} has no phrases. Write one on each line.")
        own = pairs[before:]
        if len({label for _, label in own}) == 1 and all(_WITH_LABEL.search(p) for p, _ in own):
            raise LaminerError(
                f"{path}: its lines seem to end in labels. Put a tab or a semicolon before each, "
                "or in a .csv file a comma."
            )
    return pairs


def labels_by_phrase(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for phrase, label in pairs:
        if labels.setdefault(phrase, label) != label:
            raise LaminerError(
                f"{shorten(phrase)} is listed as {labels[phrase]} and as {label}. Keep one."
            )
    return labels


def _read(path: PathLike, encoding: str) -> Iterator[tuple[str, str]]:
    name, width = Path(path).name.split(".")[0], 0
    if suffix(path) in (".json", ".jsonl"):
        raise LaminerError(f"{path}: give phrases as lines of a phrase, a tab and its label.")
    for number, cells in _rows(path, encoding):
        if len(cells) == width and all(cells) and len(cells[0]) <= _MAX_CHARACTERS:
            yield cells[0], cells[1] if width == 2 else name
            continue
        place = f"{path}, line {number}"
        is_first, width = not width, width or len(cells)
        if len(cells) > 2 or len(cells) != width or not all(cells):
            wanted = "only a phrase" if width == 1 else "a phrase and a label"
            raise LaminerError(f"{place}: write {wanted} on every line, not {shorten(str(cells))}.")
        if (
            is_first
            and width == 2
            and cells[1].lower() in _HEADINGS
            and cells[0].lower() == "label"
        ):
            raise LaminerError(f"{place}: put the phrases first, and the labels second.")
        if len(cells[0]) > _MAX_CHARACTERS:
            raise LaminerError(f"{place}: a phrase may have {_MAX_CHARACTERS} characters.")
        is_table = width == 2 or suffix(path) == ".csv"
        if not (is_first and is_table and cells[0].lower() in _HEADINGS):
            yield cells[0], cells[1] if width == 2 else name


def _separator(file: InputFile) -> str:
    """A semicolon or tab counts if most lines have one before a label, as phrases hold few."""
    lines = [line for line in file.head() if line.strip(";,\t \r\n")]
    for separator in "\t;":
        ending = re.compile(rf'{separator} *"?[^\W\d][\w -]*"?[;\s]*$')
        if sum(bool(ending.search(line[-200:])) for line in lines) > len(lines) / 2:
            return separator
    return "," if suffix(file.path) == ".csv" else "\t"


def _rows(path: PathLike, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Each line is read alone, so that a stray quote cannot swallow those after it."""
    file = InputFile(path, encoding)
    separator = _separator(file)
    for number, line in enumerate(file.lines(), 1):
        row = line.split(separator)
        if '"' in line:
            with suppress(csv.Error):
                [row] = csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
        elif number == 1 and line.startswith("sep="):  # a hint for Excel
            continue
        cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells
