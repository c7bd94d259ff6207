"""The tags that a model predicts: BIOES for each label, numbered so that legal moves form blocks.

    E of each label | O | S of each label | B of each label | I of each label

After E, O or S no entity is open, and O, S or B may follow. After B or I of a label only its I or
E may follow.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from laminer.text.schemes import Chunk


@dataclass(frozen=True)
class TagSet:
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return 4 * len(self.labels) + 1

    @property
    def outside(self) -> int:
        return len(self.labels)

    def block(self, prefix: str) -> slice:
        """The tags with one prefix, in the order of the labels."""
        n = len(self.labels)
        first = {"E": 0, "S": n + 1, "B": 2 * n + 1, "I": 3 * n + 1}[prefix]
        return slice(first, first + n)

    @property
    def closers(self) -> slice:
        """E, O and S: the tags that a sequence may end with."""
        return slice(0, self.block("S").stop)

    @property
    def openers(self) -> slice:
        """O, S and B: the tags that a sequence may start with."""
        return slice(self.outside, self.block("B").stop)

    def mask(self, tags: slice) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), bool)
        mask[tags] = True
        return mask

    @cached_property
    def legal_moves(self) -> NDArray[np.bool_]:
        """[from, to]"""
        legal = np.zeros((len(self), len(self)), bool)
        legal[self.closers, self.openers] = True
        for source, target in ("BI", "BE", "II", "IE"):
            np.fill_diagonal(legal[self.block(source), self.block(target)], True)
        return legal

    @cached_property
    def label_of(self) -> NDArray[np.int64]:
        """Each tag's index into `labels`; -1 for O."""
        indices = np.arange(len(self.labels))
        return np.concatenate([indices, [-1], indices, indices, indices])

    def spell(self, label: str, length: int) -> list[int]:
        """The tags of one entity."""
        index = self.labels.index(label)
        prefixes = "S" if length == 1 else "B" + "I" * (length - 2) + "E"
        return [self.block(prefix).start + index for prefix in prefixes]

    def encode(self, chunks: Iterable[Chunk], length: int) -> NDArray[np.int64]:
        tags = np.full(length, self.outside)
        for start, end, label in chunks:
            tags[start:end] = self.spell(label, end - start)
        return tags
