"""Kinds of dropout that PyTorch lacks."""

import math

import numpy as np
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
        masks = _draw_masks((n_masks, *states.shape[1:]), self.prob, states.device)
        return states * (masks if sentences is None else masks.index_select(0, sentences))


def _draw_masks(shape: tuple[int, ...], prob: float, device: torch.device) -> Tensor:
    """0 with probability `prob`, and otherwise 1 / (1 - prob)."""
    if device.type != "cpu":
        return torch.rand(shape, device=device).ge_(prob).div_(1 - prob)
    # Sixteen raw bits for each number come five times as fast as PyTorch's uniform numbers.
    size, generator = math.prod(shape), np.random.SFC64(int(torch.randint(2**62, ())))
    draws = generator.random_raw(size // 4 + 1).view(np.uint16)[:size].reshape(shape)
    return torch.from_numpy((draws >= int(prob * 2**16)) * np.float32(1 / (1 - prob)))


class Blank(nn.Module):
    """Replaces whole rows by zeros, unscaled, as happens to a word that a table lacks."""

    def __init__(self, prob: float) -> None:
        super().__init__()
        self.prob = prob

    def forward(self, rows: Tensor) -> Tensor:
        if not (self.training and self.prob):
            return rows
        return rows * (torch.rand(len(rows), 1, device=rows.device) >= self.prob)
