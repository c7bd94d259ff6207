"""What every language model offers to every network."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from laminer.features.encoder_text import EncoderText
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.layers.tensors import to_tensors


class Encoder(nn.Module, ABC):
    text: EncoderText
    n_outputs: int  # layers that the network mixes
    width: int
    free_axes: Mapping[str, tuple[int, ...]]  # of each input, for the export
    is_known_to_export = True

    @abstractmethod
    def forward(self, window: Mapping[str, Tensor]) -> Tensor:
        """One of `text.windows` -> [its words, n_outputs, width]"""

    def in_bfloat16(self) -> "Encoder":
        """A faster copy, only for reading. Rounding adds up in an RNN, so that stays as it is."""
        return self

    @torch.no_grad()
    def read(self, passage: Passage) -> Floats:
        """[tokens, n_outputs, width]"""
        device = next(self.parameters()).device
        outputs = [self(to_tensors(window, device)) for window in self.text.windows(passage)]
        return torch.cat(outputs).numpy(force=True)
