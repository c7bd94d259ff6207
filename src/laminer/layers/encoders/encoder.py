"""What every language model offers to every network."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from torch import Tensor, nn

from laminer.features.encoder_text import EncoderText


class Encoder(nn.Module, ABC):
    text: EncoderText
    n_outputs: int  # layers that the network mixes
    width: int
    free_axes: Mapping[str, tuple[int, ...]]  # of each input, for the export

    @abstractmethod
    def forward(self, window: Mapping[str, Tensor]) -> Tensor:
        """One of `text.windows` -> [its words, n_outputs, width]"""
