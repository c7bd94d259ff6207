"""Kinds of dropout that PyTorch lacks."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """With `sentences`, drops the same features along a sentence (Gal and Ghahramani 2016)."""

    def __init__(self, prob: float) -> None:
        super().__init__()
        self.prob = prob

    def forward(self, states: Tensor, sentences: Tensor | None = None) -> Tensor:
        """states [tokens, width], sentences [tokens] in ascending order"""
        if not (self.training and self.prob):
            return states
        # Asking a GPU how many sentences there are costs more than drawing masks to spare.
        n_masks = len(states) if sentences is None or states.is_cuda else int(sentences[-1]) + 1
        # On a CPU, uniform numbers are drawn faster than Bernoulli ones.
        draws = torch.rand(n_masks, *states.shape[1:], device=states.device)
        masks = draws.ge_(self.prob).div_(1 - self.prob)
        return states * (masks if sentences is None else masks.index_select(0, sentences))


class Blank(nn.Module):
    """Replaces whole rows by zeros, unscaled, as happens to a word that a table lacks."""

    def __init__(self, prob: float) -> None:
        super().__init__()
        self.prob = prob

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training:
            return rows
        return rows * (torch.rand(len(rows), 1, device=rows.device) >= self.prob)
