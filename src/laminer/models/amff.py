"""The `amff` preset: attention-based multi-level feature fusion (Yang et al., IJCAI 2020).

Numbers in brackets are the paper's equations. docs/amff.md lists the readings that were chosen.
"""

import torch
from torch import Tensor, nn

from laminer.features.batches import WindowSettings
from laminer.features.vocabulary import N_SHAPES
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.dropout import Blank, Dropout
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.rows import TOKEN_INPUTS, Rows
from laminer.layers.tuned_vectors import TunedVectors
from laminer.models.amff_components import Sentences, WordAttention, Words, component_named
from laminer.models.network import Network, Scores, Task, Tensors
from laminer.settings.presets import AmffSettings

_SHAPE_WIDTH = 16


class AmffNetwork(Network):
    # Attention is quadratic in a row, so few tokens are read at once.
    window_settings = WindowSettings(
        by_sentence=True, row_tokens=64, passage_tokens=256, batch_tokens=256
    )
    word_inputs = ("vectors", "characters", "shapes", "frequent_words")
    context_inputs = ("word_ids", *TOKEN_INPUTS)

    def __init__(self, settings: AmffSettings, task: Task) -> None:
        super().__init__(settings, task)
        self.vectors = TunedVectors(
            task.vocabulary,
            scale=settings.vector_scale,
            blank_change_prob=settings.blank_frequent_word_prob,
        )
        self.vector_width = self.vectors.width
        self.blank_vector = Blank(settings.blank_vector_prob)
        self.unknown_vector = None
        if settings.use_unknown_vector:  # as long as the others, so that it attends to itself
            self.unknown_vector = nn.Parameter(
                settings.vector_scale * torch.randn(self.vector_width)
            )
        self.shapes = nn.Embedding(2 * N_SHAPES, _SHAPE_WIDTH) if settings.use_shape else None
        self.shape_width = _SHAPE_WIDTH * settings.use_shape
        kinds = [component_named(name) for name in settings.components]
        if not any(kind.reads_vectors for kind in kinds):
            # Training in several processes fails on a weight that never gets a gradient.
            self.vectors.requires_grad_(False)
            self.unknown_vector = None
        self.characters = None
        if any(kind.reads_characters for kind in kinds):
            self.characters = CharacterEmbedding(task.vocabulary, width=settings.character_width)
        self.word_attention = WordAttention(settings, self.vector_width)
        self.parts = [kind(settings, self.vector_width) for kind in kinds]
        self.components = nn.ModuleList(self.parts)
        self.own_widths = [component.own_width for component in self.parts]

        widths = [component.width for component in self.parts]
        widths += self.evidence_widths
        self.fusion_weights = nn.Parameter(torch.ones(len(widths)))  # λ
        if not settings.equal_fusion_weights:
            initial = torch.tensor([kind.initial_weight for kind in kinds])
            # A component that starts small beside others must not do so when it stands alone.
            self.fusion_weights.data[: len(kinds)] = initial / initial.max().clamp(max=1)
        self.dropout = Dropout(settings.dropout)
        self.output_dropout = Dropout(settings.output_dropout)
        self.sentence_lstm = BiRNN(
            "LSTM", input_width=sum(widths) + self.shape_width, width=2 * settings.sentence_width
        )
        self.scores = task.scores(self.sentence_lstm.width, settings.pairwise_crf)

    def encode_words(self, words: Tensors) -> Tensor:
        vectors = self.blank_vector(self.vectors(words))  # (1)
        has_vector = vectors.abs().sum(dim=1) > 0
        if self.unknown_vector is not None:
            vectors = torch.where(has_vector[:, None], vectors, self.unknown_vector)
        ids = words["characters"]
        embedded, mask = self.characters(ids) if self.characters else (None, None)  # (2)
        table = self.characters.embedding.weight if self.characters else None
        inputs = Words(vectors, ids, embedded, mask, table)
        own = [part.describe(inputs) for part in self.parts if part.own_width]
        shapes = [self.shapes(2 * words["shapes"] + has_vector)] if self.shapes else []
        return torch.cat([vectors, *own, *shapes], dim=1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        rows = Rows.of_tokens(tokens)
        states = word_states.index_select(0, tokens["word_ids"])
        widths = [self.vector_width, *self.own_widths, self.shape_width]
        vectors, *own, shapes = states.split(widths, dim=1)
        sentences = Sentences(rows, self.word_attention(vectors, rows))  # (9-10)
        features = [part(x, sentences) for part, x in zip(self.parts, own, strict=True)]
        features += self.evidence(tokens)
        weighted = zip(self.fusion_weights.unbind(), features, strict=True)
        fused = torch.cat([*(weight * feature for weight, feature in weighted), shapes], 1)  # (12)
        read = self.sentence_lstm.read(self.dropout(fused), rows)
        return self.scores(self.output_dropout(read)), []  # (13)
