"""Moving between a flat list of items and padded rows of them (see `features.sentence_rows`)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

TOKEN_INPUTS = ("rows", "row_lengths", "row_ids", "positions")
SENTENCE_INPUTS = ("passages", "passage_lengths", "passage_ids", "row_positions")


@dataclass(frozen=True)
class Rows:
    items: Tensor  # [rows, steps]; padding repeats a row's last item
    lengths: Tensor  # [rows]
    owners: Tensor  # [items]: each item's own row
    positions: Tensor  # [items]: its step there

    @classmethod
    def of_tokens(cls, tokens: Mapping[str, Tensor]) -> Self:
        """A row is a sentence."""
        return cls(*(tokens[name] for name in TOKEN_INPUTS))

    @classmethod
    def of_sentences(cls, tokens: Mapping[str, Tensor]) -> Self:
        """A row is a passage."""
        return cls(*(tokens[name] for name in SENTENCE_INPUTS))

    @property
    def mask(self) -> Tensor:
        """[rows, steps], true where there is an item"""
        return torch.arange(self.items.shape[1], device=self.items.device) < self.lengths[:, None]

    def pad(self, flat: Tensor) -> Tensor:
        """[items, width] -> [rows, steps, width]"""
        return nn.functional.embedding(self.items, flat)

    def flatten(self, padded: Tensor) -> Tensor:
        """[rows, steps, width] -> [items, width]"""
        return padded.flatten(0, 1).index_select(0, self.owners * padded.shape[1] + self.positions)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -1e30).softmax(dim=-1)
