"""Local character-level features (AMFF, eq. 7-8)."""

import torch
from torch import Tensor, nn

from laminer.layers.precision import large_product


class CharacterCNN(nn.Module):
    """h = max over a word's characters of Conv(Mask(x)), with filters `window` characters wide."""

    def __init__(self, *, character_width: int, n_filters: int, window: int = 3) -> None:
        super().__init__()
        # On a CPU a linear layer over windows trains faster than Conv1d.
        self.convolution = nn.Linear(window * character_width, n_filters)
        self.width, self.window = n_filters, window

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """embedded [words, characters, character width], zero where mask [words, characters] is
        false -> [words, width]
        """
        padded = nn.functional.pad(embedded, (0, 0, self.window // 2, self.window // 2))
        shifted = [padded[:, first : first + embedded.shape[1]] for first in range(self.window)]
        responses = large_product(torch.cat(shifted, dim=2).flatten(0, 1), self.convolution.weight)
        responses = responses.unflatten(0, mask.shape) - 1e4 * ~mask[..., None]
        return responses.max(dim=1).values + self.convolution.bias
