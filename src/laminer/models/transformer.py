"""The `transformer` preset: a fine-tuned encoder and a CRF, as in SciBERT (Beltagy et al. 2019)."""

import torch
from torch import Tensor

from laminer.features.batches import WindowSettings
from laminer.layers.dropout import Dropout
from laminer.models.network import Network, Scores, Task, Tensors
from laminer.settings.baselines import TransformerSettings


class TransformerNetwork(Network):
    window_settings = WindowSettings(batch_tokens=2048)
    word_inputs = ("shapes",)
    context_inputs = ()

    def __init__(self, settings: TransformerSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.dropout = Dropout(settings.dropout)
        self.scores = task.scores(sum(self.evidence_widths), settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        """Nothing here depends on a word alone."""
        return 0.0 * words["shapes"][:, None]

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        return self.scores(self.dropout(torch.cat(self.evidence(tokens), dim=1))), []
