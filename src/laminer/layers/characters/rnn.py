"""A word from its characters, by recurrent layers."""

from typing import Literal

import torch
from torch import Tensor, nn

from laminer.layers.dropout import Dropout
from laminer.layers.recurrent.birnn import BiRNN, final_states


class CharacterRNN(nn.Module):
    """The top layer's final forward and backward states, with dropout before each layer."""

    def __init__(
        self,
        kind: Literal["LSTM", "GRU"],
        *,
        input_width: int,
        width: int,
        n_layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            BiRNN(kind, input_width=width if index else input_width, width=width)
            for index in range(n_layers)
        )
        self.dropout = Dropout(dropout)
        self.width = width

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """embedded [words, characters, input width], mask [words, characters] -> [words, width]"""
        lengths = mask.sum(dim=1)
        items = torch.arange(mask.numel(), device=mask.device).view(mask.shape)
        for layer in self.layers:
            embedded = layer(self.dropout(embedded).flatten(0, 1), items, lengths)
        return final_states(embedded, lengths)
