"""The `fast` preset: multi-level features, read in multi-level contexts.

features   word vector, character CNN, shape, frequent word  ->  fused into one vector
word       an auxiliary classifier on that vector (the second paper's eq. 9-11)
sentence   a BiLSTM over consecutive sentences
document   a hidden layer over each token's state and the memory of its word's other occurrences
tags       a CRF on the sum of the sentence's and the document's scores

The `accurate` preset adds a language model's vector to each token before the BiLSTM.
"""

import torch
from torch import Tensor, nn

from laminer.features.batches import WindowSettings
from laminer.features.vocabulary import N_SHAPES
from laminer.layers.attention.document_memory import DocumentMemory
from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.dropout import Blank, Dropout
from laminer.layers.fusion import FeatureFusion
from laminer.layers.recurrent.lane_lstm import LaneLSTM
from laminer.models.network import Network, Scores, Task, Tensors
from laminer.settings.presets import FastSettings
from laminer.text.tokens import LINE_BREAK, UNKNOWN_SPACE

# A match is one input among hundreds of size 1, and would be learned too slowly at that size.
_MATCH_SCALE = 4.0


class FastNetwork(Network):
    window_settings = WindowSettings(batch_tokens=16_384)
    word_inputs = ("vectors", "characters", "shapes", "frequent_words")
    context_inputs = ("word_ids", "spacing", "mentions", "lanes", "slots")
    spells_any_length = True

    def __init__(self, settings: FastSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.settings = settings
        vocabulary = task.vocabulary

        self.blank_vector = Blank(settings.blank_vector_prob)
        self.characters = CharacterEmbedding(vocabulary, width=settings.character_width)
        self.character_cnn = CharacterCNN(
            character_width=settings.character_width, n_filters=settings.n_character_filters
        )
        self.shapes = nn.Embedding(2 * N_SHAPES, settings.shape_width)
        self.frequent_words = nn.Embedding(
            1 + len(vocabulary.frequent_words), settings.frequent_word_width, padding_idx=0
        )
        nn.init.normal_(self.frequent_words.weight[1:], std=0.1)
        self.blank_frequent_word = Blank(settings.blank_frequent_word_prob)
        self.feature_dropout = Dropout(settings.word_dropout)
        self.fusion = FeatureFusion(
            input_width=vocabulary.vectors.width
            + self.character_cnn.width
            + settings.shape_width
            + settings.frequent_word_width,
            hidden_width=settings.fusion_width,
            width=settings.word_width,
        )
        self.word_scores = task.scores(settings.word_width)
        self.from_encoder = nn.Linear(self.mix.width, settings.word_width) if self.mix else None
        self.blank_matches = Blank(settings.blank_vector_prob)
        self.from_lexicon = None
        if self.lexicon:  # from zero, so that a fine-tuned model starts as the old one
            self.from_lexicon = nn.Linear(self.lexicon.width, settings.word_width, bias=False)
            nn.init.zeros_(self.from_lexicon.weight)

        # Zero until raw text trains it, so a model of tokenized data ignores white space.
        self.spacing = nn.Embedding(LINE_BREAK + 1, settings.word_width, padding_idx=UNKNOWN_SPACE)
        nn.init.zeros_(self.spacing.weight)
        self.word_dropout = Dropout(settings.word_dropout)
        self.sentence_lstm = LaneLSTM(
            input_width=settings.word_width, width_per_direction=settings.sentence_width
        )
        self.sentence_dropout = Dropout(settings.sentence_dropout)
        self.sentence_scores = task.scores(self.sentence_lstm.width)

        self.memory = DocumentMemory(
            input_width=self.sentence_lstm.width, memory_width=settings.memory_width
        )
        self.reader = nn.Sequential(
            nn.Linear(self.memory.width, settings.document_width), nn.ReLU()
        )
        self.document_dropout = Dropout(settings.document_dropout)
        self.document_scores = task.scores(settings.document_width, settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        vectors = self.blank_vector(words["vectors"])
        has_vector = vectors.abs().sum(dim=1) > 0
        features = [
            vectors,
            self._spelling(words["characters"]),
            self.shapes(2 * words["shapes"] + has_vector),
            self.blank_frequent_word(self.frequent_words(words["frequent_words"])),
        ]
        return self.fusion(self.feature_dropout(torch.cat(features, dim=1)))

    def _spelling(self, ids: Tensor) -> Tensor:
        if self.training and ids.is_cpu:
            return self.character_cnn.from_ids(ids, self.characters.embedding.weight)
        return self.character_cnn(*self.characters(ids))

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        sentence_scores, recalled = self._read_sentences(word_states, tokens)
        read = self.document_dropout(self.reader(recalled), tokens.get("sentences"))
        scores = self.document_scores(read)
        word_scores = self.word_scores(word_states).index_select(0, tokens["word_ids"])
        n_pairs = scores.shape[2] - sentence_scores.shape[2]
        return scores + nn.functional.pad(sentence_scores, (0, n_pairs)), [
            (self.settings.word_loss_weight, word_scores),
            (self.settings.sentence_loss_weight, sentence_scores),
        ]

    def _read_sentences(self, word_states: Tensor, tokens: Tensors) -> tuple[Tensor, Tensor]:
        """The BiLSTM's own scores, and what the document memory makes of its states."""
        inputs = self.word_dropout(self._token_inputs(word_states, tokens), tokens.get("sentences"))
        states = self.sentence_lstm(inputs, tokens["lanes"], tokens["slots"])
        states = self.sentence_dropout(states, tokens.get("sentences"))
        return self.sentence_scores(states), self.memory(states, tokens["mentions"])

    def _token_inputs(self, word_states: Tensor, tokens: Tensors) -> Tensor:
        inputs = word_states.index_select(0, tokens["word_ids"]) + self.spacing(tokens["spacing"])
        if self.mix and self.from_encoder:
            inputs = inputs + self.from_encoder(self.feature_dropout(self.mix(tokens["encoded"])))
        if self.from_lexicon:
            matches = _MATCH_SCALE * self.blank_matches(tokens["matches"])
            inputs = inputs + self.from_lexicon(matches)
        return inputs
