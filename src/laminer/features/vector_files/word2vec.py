"""Tables of a word and its numbers: GloVe, SENNA, word2vec, and fastText's .vec."""

import codecs
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from laminer.errors import LaminerError
from laminer.features.vector_files.table import Table

_HEADER = re.compile(rb"\s*(\d+) +(\d+) *\r?\n")
_EMPTY_WORD = re.compile(rb"\s+-?\d+\.\d+(e[-+]?\d+)?\s")
_ENDS_IN_NUMBER = re.compile(rb"\s-?\d+\.\d{3,}$")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def is_binary(start: bytes) -> bool:
    """After the header, raw floats soon hold a byte that no text has."""
    return bool(_HEADER.match(start) and _CONTROL_BYTES.search(start))


def read_binary(stream: IO[bytes], max_rows: int) -> Table:
    n_rows, width = map(int, stream.readline().split())
    entries, numbers = [], bytearray()
    for row in range(min(n_rows, max_rows)):
        word = read_until(stream, b" ").lstrip(b"\n")
        entries.append((word.decode("utf-8", "replace"), row))
        numbers += stream.read(4 * width)
    return Table(entries, np.frombuffer(numbers, "<f4").reshape(len(entries), width))


def read_until(stream: IO[bytes], end: bytes) -> bytes:
    word = bytearray()
    while (byte := stream.read(1)) != end:
        if not byte:
            raise EOFError("it ends before its last word")
        word += byte
    return bytes(word)


def read_text(lines: Iterable[bytes], name: str, max_rows: int) -> Table:
    entries: list[tuple[str, int]] = []
    numbers, width, promised = bytearray(), 0, 0
    for number, line in enumerate(lines, 1):
        line = line.removeprefix(codecs.BOM_UTF8)
        if number == 1 and (header := _HEADER.fullmatch(line)):
            promised, width = map(int, header.groups())
            continue
        if line.isspace() or not line:
            continue
        width = width or _width_of(line)
        # The word is whatever precedes the numbers: some of GloVe's hold spaces.
        word, *fields = line.rsplit(maxsplit=width)
        if len(fields) == width - 1 and line[:1].isspace():  # it is empty, or white space
            word, fields = line[: line.index(word) - 1], [word, *fields]
        try:
            if _ENDS_IN_NUMBER.search(word):  # so the line has more numbers than the first
                raise ValueError
            numbers += np.array(fields, np.float32).reshape(width).tobytes()
        except ValueError:
            raise LaminerError(
                f"{name}, line {number}: expected a word and {width} number(s). Give a GloVe, "
                "word2vec or fastText table in UTF-8; for SENNA, name its folder."
            ) from None
        entries.append((word.decode("utf-8", "replace"), len(entries)))
        if len(entries) == max_rows:
            break
    if len(entries) < min(promised, max_rows):
        raise EOFError(f"its first line promises {promised:,} rows and it has {len(entries):,}")
    return Table(entries, np.frombuffer(numbers, np.float32).reshape(len(entries), width))


def _width_of(first_row: bytes) -> int:
    return max(len(first_row.split()) - (not _EMPTY_WORD.match(first_row)), 1)


def read_senna(words: Path, numbers: Path, max_rows: int) -> Table:
    """SENNA keeps the words in one file and their numbers, line by line, in another."""
    with words.open("rb") as left, numbers.open("rb") as right:
        lines = (word.strip() + b" " + row for word, row in zip(left, right, strict=True))
        return read_text(islice(lines, max_rows), str(numbers), max_rows)
