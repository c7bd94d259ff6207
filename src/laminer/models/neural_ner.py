"""The `neural-ner` preset (Lample et al. 2016).

A word's vector and a BiLSTM over its characters go through a BiLSTM, a tanh layer and a CRF.
"""

import torch
from torch import Tensor, nn

from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.characters.rnn import CharacterRNN
from laminer.layers.dropout import Dropout
from laminer.layers.tuned_vectors import TunedVectors
from laminer.models.network import Scores, Task, Tensors
from laminer.models.sentence_lstm import SentenceNetwork, read_sentences
from laminer.settings.baselines import NeuralNerSettings


class NeuralNerNetwork(SentenceNetwork):
    def __init__(self, settings: NeuralNerSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.vectors = TunedVectors(
            task.vocabulary,
            scale=settings.vector_scale,
            blank_singleton_prob=settings.blank_singleton_prob,
        )
        self.characters = CharacterEmbedding(task.vocabulary, width=settings.character_width)
        self.character_lstm = CharacterRNN(
            "LSTM",
            input_width=settings.character_width,
            width=2 * settings.character_lstm_width,
            n_layers=1,
            dropout=0.0,
        )
        self.dropout = Dropout(settings.dropout)
        word_width = self.vectors.width + self.character_lstm.width
        self.lstm = self.sentence_lstm(word_width, settings.sentence_width)
        self.hidden = nn.Linear(self.lstm.width, settings.hidden_width)
        self.scores = task.scores(settings.hidden_width, settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        spelled = self.character_lstm(*self.characters(words["characters"]))
        return torch.cat([self.vectors(words), spelled], dim=1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        inputs = self.dropout(self.token_inputs(word_states, tokens))
        return self.scores(self.hidden(read_sentences(self.lstm, inputs, tokens)).tanh()), []
