"""fastText's own .bin models. A word's vector is the mean of its row and its n-grams' rows."""

import struct
from typing import IO, Any

import numpy as np

from laminer.errors import LaminerError
from laminer.features.vector_files.table import Table
from laminer.features.vector_files.word2vec import read_until

MAGIC = struct.pack("<i", 793712314)


def read(stream: IO[bytes], name: str, max_rows: int) -> Table:
    def unpack(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    *_, n_buckets, shortest, longest, _, _ = unpack("<2i12id")
    n_entries, n_words, _, _, n_pruned = unpack("<3i2q")
    words = []
    for _ in range(n_entries):
        words.append(read_until(stream, b"\0").decode("utf-8", "replace"))
        unpack("<qb")  # its count and kind
    stream.read(8 * max(n_pruned, 0))
    quantised, n_rows, width = unpack("<?2q")
    if quantised:
        raise LaminerError(f"{name} is a quantised fastText model. Give its .bin or .vec file.")
    matrix = np.frombuffer(stream.read(4 * n_rows * width), "<f4").reshape(n_rows, width)

    words = words[: min(n_words, max_rows)]
    rows = np.empty((len(words), width), np.float32)
    for row, word in enumerate(words):
        grams = _n_grams(word, shortest, longest) if n_buckets and word != "</s>" else []
        rows[row] = matrix[[row, *(n_words + _hash(gram) % n_buckets for gram in grams)]].mean(0)
    return Table([(word, row) for row, word in enumerate(words)], rows)


def _n_grams(word: str, shortest: int, longest: int) -> list[str]:
    marked = f"<{word}>"
    return [
        marked[start : start + n]
        for n in range(max(shortest, 1), longest + 1)
        for start in range(len(marked) - n + 1)
        if n > 1 or 0 < start < len(marked) - 1
    ]


def _hash(gram: str) -> int:
    """32-bit FNV-1a, over bytes that fastText reads as signed."""
    value = 2166136261
    for byte in gram.encode():
        value = (value ^ (byte - 256 if byte > 127 else byte)) * 16777619 & 0xFFFFFFFF
    return value
