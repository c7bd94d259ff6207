"""Pretrained word vectors that training may change."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from laminer.features.vocabulary import RARE_WORD, Vocabulary
from laminer.layers.dropout import Blank


class TunedVectors(nn.Module):
    """A trained change to each word's vector, so that an unseen word keeps its own.

    In training, a word that occurs once is taken for unknown with `blank_singleton_prob`, and any
    word loses its change, as if it were unseen, with `blank_change_prob`.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        scale: float,
        blank_singleton_prob: float = 0.0,
        blank_change_prob: float = 0.0,
    ) -> None:
        super().__init__()
        self.width, self.scale = vocabulary.vectors.width, scale
        n_words = 1 + len(vocabulary.frequent_words)
        self.changes = nn.Embedding(n_words, self.width, padding_idx=RARE_WORD)
        nn.init.zeros_(self.changes.weight)
        self.blank_change = Blank(blank_change_prob)
        self._first_singleton, self._prob = n_words - vocabulary.n_singletons, blank_singleton_prob

    def forward(self, words: Mapping[str, Tensor]) -> Tensor:
        ids = words["frequent_words"]
        vectors = self.scale * words["vectors"] + self.blank_change(self.changes(ids))
        if not (self.training and self._prob):
            return vectors
        drawn = torch.rand(len(ids), device=ids.device) < self._prob
        return vectors * ~(drawn & (ids >= self._first_singleton))[:, None]
