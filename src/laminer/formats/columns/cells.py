"""A text's lines and cells as arrays of offsets, so that only the columns in use become strings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from laminer.formats.io.inputs import with_plain_line_ends

Offsets = NDArray[np.intp]


class Lines:
    """Lines without the spaces and tabs at their ends. The last one is always empty."""

    def __init__(self, text: str) -> None:
        self.data = with_plain_line_ends(text).encode("utf-8", "surrogatepass") + b"\n\n"
        self.bytes = np.frombuffer(self.data, np.uint8)
        self.ends = np.flatnonzero(self.bytes == ord("\n"))
        self.starts = np.concatenate([[0], self.ends[:-1] + 1])
        padded = np.arange(len(self.ends))
        for _ in range(4):  # all lines at once while many may be padded, and then each alone
            last = self.bytes[self.ends[padded] - 1]
            padded = padded[(last == ord(" ")) | (last == ord("\t"))]
            self.ends[padded] -= 1
        for line in padded.tolist():
            start = self.starts[line]
            self.ends[line] = start + len(self.data[start : self.ends[line]].rstrip(b" \t"))

    def __len__(self) -> int:
        return len(self.ends)

    def texts(self, indices: Offsets) -> list[str]:
        return self.cut(self.starts[indices], self.ends[indices]).split("\n")[:-1]

    def cut(self, starts: Offsets, ends: Offsets) -> str:
        """These parts of the text, each with a line break after it."""
        sizes = ends - starts + 1
        stops = np.cumsum(sizes)
        positions = np.repeat(starts + sizes - stops, sizes)
        positions += np.arange(len(positions))
        kept = self.bytes.take(positions)
        kept[stops - 1] = ord("\n")
        return kept.tobytes().decode("utf-8", "surrogatepass")

    def unusual(self) -> Offsets:
        """The lines that may be blank, a comment or a mark: all others are sure to be tokens."""
        first, last = self.bytes[self.starts], self.bytes[self.ends - 1]
        invisible = ((first <= 32) | (first > 127)) & ((last <= 32) | (last > 127))
        marked = (first == ord("#")) | (first == ord("-"))
        return np.flatnonzero(invisible | marked | (self.starts == self.ends))

    def columns(self, rows: Offsets, tabbed: bool) -> "Columns | None":
        """The cells of these lines, if each has as many and one separator between two."""
        starts, ends = self.starts[rows], self.ends[rows]
        gaps = np.flatnonzero(self.bytes == ord("\t" if tabbed else " "))
        firsts = gaps.searchsorted(starts)
        counts = gaps.searchsorted(ends) - firsts
        if (counts != counts[0]).any():
            return None
        edges = [starts - 1, *(gaps[firsts + index] for index in range(counts[0])), ends]
        if not tabbed and (b"\t" in self.data or (np.diff(edges, axis=0) == 1).any()):
            return None
        return Columns(self, edges)


class Columns(Sequence[list[str]]):
    def __init__(self, lines: Lines, edges: list[Offsets]) -> None:
        self._lines, self._edges = lines, edges
        self._made: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return len(self._edges) - 1

    def first_row(self) -> list[str]:
        edges = np.array([edge[0] for edge in self._edges])
        cells = self._lines.cut(edges[:-1] + 1, edges[1:])[:-1].split("\n")
        return [cell.strip(' "') for cell in cells]

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]
        if index not in self._made:
            text = self._lines.cut(self._edges[index] + 1, self._edges[index + 1])
            cells = text[:-1].split("\n")
            self._made[index] = [cell.strip(" ") for cell in cells] if " " in text else cells
        return self._made[index]
