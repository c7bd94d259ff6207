"""What the classic baselines share: each sentence is read alone, by one BiLSTM."""

import torch
from torch import Tensor

from laminer.features.batches import WindowSettings
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.rows import TOKEN_INPUTS, Rows
from laminer.models.network import Network, Tensors


class SentenceNetwork(Network):
    window_settings = WindowSettings(
        by_sentence=True, row_tokens=64, passage_tokens=512, batch_tokens=1024
    )
    word_inputs: tuple[str, ...] = ("vectors", "characters", "frequent_words")
    context_inputs = ("word_ids", *TOKEN_INPUTS)

    def token_inputs(self, word_states: Tensor, tokens: Tensors) -> Tensor:
        """[tokens, word width + Σ evidence widths]"""
        words = word_states.index_select(0, tokens["word_ids"])
        return torch.cat([words, *self.evidence(tokens)], dim=1)

    def sentence_lstm(self, word_width: int, width_per_direction: int) -> BiRNN:
        input_width = word_width + sum(self.evidence_widths)
        return BiRNN("LSTM", input_width=input_width, width=2 * width_per_direction)


def read_sentences(lstm: BiRNN, inputs: Tensor, tokens: Tensors) -> Tensor:
    """[tokens, input width] -> [tokens, width]"""
    return lstm.read(inputs, Rows.of_tokens(tokens))
