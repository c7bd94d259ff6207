"""Kinds of dropout that PyTorch lacks."""

import torch
from torch import Tensor, nn


class SentenceDropout(nn.Module):
    """Drops the same features at every token of a sentence (Gal and Ghahramani 2016)."""

    def __init__(self, prob: float) -> None:
        super().__init__()
        self.prob = prob

    def forward(self, states: Tensor, sentences: Tensor) -> Tensor:
        """states [tokens, width], sentences [tokens] in ascending order"""
        if not self.training:
            return states
        masks = states.new_ones(int(sentences[-1]) + 1, states.shape[1])
        return states * nn.functional.dropout(masks, self.prob)[sentences]


class Blank(nn.Module):
    """Replaces whole rows by zeros, unscaled, as happens to a word that a table lacks."""

    def __init__(self, prob: float) -> None:
        super().__init__()
        self.prob = prob

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return rows
        return rows * (torch.rand(len(rows), 1, device=rows.device) >= self.prob)
