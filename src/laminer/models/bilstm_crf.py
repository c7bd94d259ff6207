"""The `bilstm-crf` preset (Huang, Xu and Yu 2015).

Word vectors go through a BiLSTM. Spelling features and word n-grams go straight to the scores.
"""

import torch
from torch import Tensor, nn

from laminer.layers.characters.spelling import CharacterKinds, spelling_hashes
from laminer.layers.dropout import Dropout
from laminer.layers.rows import Rows
from laminer.layers.tuned_vectors import TunedVectors
from laminer.models.network import Scores, Task, Tensors
from laminer.models.sentence_lstm import SentenceNetwork, read_sentences
from laminer.settings.baselines import BilstmCrfSettings

_DIRECT_WEIGHTS = 2_000_000  # in each table of hashed features
# Offsets from the token: unigrams, bigrams and a trigram
_NGRAMS = ((-1,), (0,), (1,), (-1, 0), (0, 1), (-1, 0, 1))


class DirectScores(nn.Module):
    """Σ over a token's features of a row of tag scores, found by hash."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(_DIRECT_WEIGHTS // width | 1, width)
        nn.init.zeros_(self.table.weight)

    def forward(self, features: Tensor) -> Tensor:
        """[tokens, kinds of feature] -> [tokens, width]"""
        kinds = torch.arange(features.shape[1], device=features.device)
        return self.table((features * 31 + kinds) % self.table.num_embeddings).sum(dim=1)


class BilstmCrfNetwork(SentenceNetwork):
    def __init__(self, settings: BilstmCrfSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.vectors = TunedVectors(task.vocabulary, scale=settings.vector_scale)
        self.kinds = CharacterKinds(task.vocabulary)
        self.dropout = Dropout(settings.dropout)
        self.lstm = self.sentence_lstm(self.vectors.width, settings.sentence_width)
        self.scores = task.scores(self.lstm.width, settings.pairwise_crf)
        self.shape = (task.n_layers, len(task.tags))
        n_scores = task.n_layers * len(task.tags)
        self.spelling = DirectScores(n_scores) if settings.use_spelling else None
        self.ngrams = DirectScores(n_scores) if settings.use_word_ngrams else None

    def encode_words(self, words: Tensors) -> Tensor:
        """A word's vector, its spelling's scores, and its number."""
        characters = words["characters"]
        vectors = self.vectors(words)
        direct = vectors.new_zeros(characters.shape[0], self.shape[0] * self.shape[1])
        if self.spelling:
            direct = self.spelling(spelling_hashes(characters, self.kinds(characters)))
        return torch.cat([vectors, direct, words["frequent_words"][:, None].float()], dim=1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        widths = [self.vectors.width, self.shape[0] * self.shape[1], 1]
        vectors, direct, numbers = word_states.split(widths, dim=1)
        direct = direct.index_select(0, tokens["word_ids"])
        if self.ngrams:
            ids = numbers.long().index_select(0, tokens["word_ids"])
            direct = direct + self.ngrams(_ngram_hashes(ids, Rows.of_tokens(tokens)))
        inputs = self.dropout(self.token_inputs(vectors, tokens))
        scores = self.scores(self.dropout(read_sentences(self.lstm, inputs, tokens)))
        n_pairs = scores.shape[2] - self.shape[1]
        return scores + nn.functional.pad(direct.unflatten(1, self.shape), (0, n_pairs)), []


def _ngram_hashes(ids: Tensor, rows: Rows) -> Tensor:
    """ids [tokens, 1] -> [tokens, n-grams]. Beyond a sentence's ends stands the word 0."""
    padded = nn.functional.pad(rows.pad(ids + 1) * rows.mask[..., None], (0, 0, 1, 1))
    shifted = {-1: padded[:, :-2], 0: padded[:, 1:-1], 1: padded[:, 2:]}
    around = {offset: rows.flatten(words) for offset, words in shifted.items()}
    hashes = []
    for offsets in _NGRAMS:
        value = around[offsets[0]]
        for offset in offsets[1:]:
            value = (value * 1_000_003 + around[offset]) % 2_147_483_647
        hashes.append(value)
    return torch.cat(hashes, dim=1)
