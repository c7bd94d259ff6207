"""Local character-level features (AMFF, eq. 7-8)."""

import torch
from torch import Tensor, nn

from laminer.features.vocabulary import PADDING


class CharacterCNN(nn.Module):
    """h = max over a word's characters of Conv(Mask(x)), with filters three characters wide."""

    def __init__(self, *, n_characters: int, character_width: int, n_filters: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(n_characters, character_width, padding_idx=PADDING)
        # On a CPU a linear layer over windows is several times as fast as Conv1d.
        self.convolution = nn.Linear(3 * character_width, n_filters)
        self.width = n_filters

    def forward(self, characters: Tensor) -> Tensor:
        """[words, characters] -> [words, width]"""
        padded = nn.functional.pad(characters, (1, 1), value=PADDING)
        windows = torch.stack([padded[:, :-2], characters, padded[:, 2:]], dim=2)
        responses = self.convolution(self.embedding(windows).flatten(2))
        return (responses - 1e4 * (characters == PADDING)[..., None]).max(dim=1).values
