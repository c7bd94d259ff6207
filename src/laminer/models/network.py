"""What the training loop and the export need from every architecture."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from torch import Tensor, nn

from laminer.layers.crf import CRF

Tensors = Mapping[str, Tensor]


class Network(nn.Module, ABC):
    """Two stages, each exported as a graph: one per distinct word, and one over the tokens."""

    crf: CRF
    # The arrays of a `Batch` that each stage reads at tagging time.
    word_inputs: tuple[str, ...]
    context_inputs: tuple[str, ...]

    @abstractmethod
    def encode_words(self, words: Tensors) -> Tensor:
        """[words, width], each row depending on its word alone, so that tagging can cache it."""

    @abstractmethod
    def read_context(
        self, word_states: Tensor, tokens: Tensors
    ) -> tuple[Tensor, list[tuple[float, Tensor]]]:
        """Emissions [tokens, layers, tags], and auxiliary scores like them with their weights."""

    def forward(self, words: Tensors, tokens: Tensors) -> tuple[Tensor, list[tuple[float, Tensor]]]:
        return self.read_context(self.encode_words(words), tokens)
