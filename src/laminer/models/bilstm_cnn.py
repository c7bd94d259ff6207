"""The `bilstm-cnn` preset (Chiu and Nichols 2016).

A word's vector, its case, a CNN over its characters and their kinds, and matches in a lexicon go
through a BiLSTM. Each direction gives log-probabilities of the tags, and the two are added.
"""

import torch
from torch import Tensor, nn

from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.characters.spelling import DIGIT, N_CASES, CharacterKinds, letter_case
from laminer.layers.dropout import Dropout
from laminer.layers.tuned_vectors import TunedVectors
from laminer.models.network import Scores, Task, Tensors
from laminer.models.sentence_lstm import SentenceNetwork, read_sentences
from laminer.settings.baselines import BilstmCnnSettings

_N_KINDS = 4  # upper case, lower case, punctuation, other


class BilstmCnnNetwork(SentenceNetwork):
    def __init__(self, settings: BilstmCnnSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.vectors = TunedVectors(task.vocabulary, scale=settings.vector_scale)
        self.cases = nn.Embedding(N_CASES, N_CASES)
        self.characters = CharacterEmbedding(task.vocabulary, width=settings.character_width)
        self.kinds = CharacterKinds(task.vocabulary)
        self.kind_vectors = nn.Embedding(_N_KINDS, _N_KINDS)
        self.cnn = CharacterCNN(
            character_width=settings.character_width + _N_KINDS,
            n_filters=settings.n_character_filters,
        )
        word_width = self.vectors.width + N_CASES + self.cnn.width
        self.lstm = self.sentence_lstm(word_width, settings.sentence_width)
        self.dropout = Dropout(settings.dropout)
        self.scores = nn.ModuleList(task.scores(settings.sentence_width) for _ in range(2))

    def encode_words(self, words: Tensors) -> Tensor:
        embedded, mask = self.characters(words["characters"])
        kinds = self.kinds(words["characters"])
        kind_vectors = self.kind_vectors(kinds * (kinds != DIGIT)) * mask[..., None]
        spelled = self.cnn(torch.cat([embedded, kind_vectors], dim=2), mask)
        return torch.cat([self.vectors(words), self.cases(letter_case(kinds)), spelled], dim=1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        states = read_sentences(self.lstm, self.token_inputs(word_states, tokens), tokens)
        directions = zip(self.scores, self.dropout(states).chunk(2, dim=1), strict=True)
        forward, backward = (scores(half).log_softmax(dim=2) for scores, half in directions)
        return forward + backward, []
