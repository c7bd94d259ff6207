"""The `contextual-strings` preset (Akbik, Blythe and Vollgraf 2018).

Frozen character language models and word vectors are projected, and read by a BiLSTM and a CRF.
"""

from torch import Tensor, nn

from laminer.layers.dropout import Blank, Dropout
from laminer.models.network import Scores, Task, Tensors
from laminer.models.sentence_lstm import SentenceNetwork, read_sentences
from laminer.settings.baselines import ContextualStringsSettings


class ContextualStringsNetwork(SentenceNetwork):
    word_inputs = ("vectors",)

    def __init__(self, settings: ContextualStringsSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.vector_scale = settings.vector_scale
        self.blank = Blank(settings.blank_token_prob)
        self.dropout = Dropout(settings.dropout)
        self.lstm = self.sentence_lstm(task.vocabulary.vectors.width, settings.sentence_width)
        width = task.vocabulary.vectors.width + sum(self.evidence_widths)
        self.projection = nn.Linear(width, width)
        self.scores = task.scores(self.lstm.width, settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        return self.vector_scale * words["vectors"]

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        sentences = tokens.get("sentences")  # one mask for all of a sentence
        inputs = self.dropout(self.blank(self.token_inputs(word_states, tokens)), sentences)
        states = read_sentences(self.lstm, self.projection(inputs), tokens)
        return self.scores(self.dropout(states, sentences)), []
