"""AMFF's components (section 3.2). Each is a class of its own, and knows none of the others."""

import pkgutil
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from laminer.errors import LaminerError
from laminer.layers.attention.words import AdditiveAttention, dot_attention
from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.characters.rnn import CharacterRNN
from laminer.layers.dropout import Dropout
from laminer.layers.precision import large_product
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.rows import Rows
from laminer.settings.presets import AmffSettings


class Words(NamedTuple):
    vectors: Tensor  # x^w [words, vector width]
    character_ids: Tensor  # [words, characters]: an edge mark at each end, then 0 for padding
    # x^c [words, characters, character width] and its mask, if a component reads characters
    characters: Tensor | None
    character_mask: Tensor | None
    character_table: Tensor | None = None  # the embeddings that x^c was looked up in


class Sentences(NamedTuple):
    rows: Rows
    attended: Tensor  # h^WG [tokens, vector width]


class Component(nn.Module):
    """`describe` sees each distinct word alone, and tagging caches it; `forward` sees sentences."""

    reads_characters: ClassVar[bool] = False
    reads_vectors: ClassVar[bool] = True
    initial_weight: ClassVar[float] = 1.0  # its λ, unless equal_fusion_weights is set
    own_width = 0  # of what `describe` returns; 0 if there is no `describe`
    width: int  # of what `forward` returns

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__()

    def describe(self, words: Words) -> Tensor:
        """[words, own width]"""
        raise NotImplementedError

    def forward(self, described: Tensor, sentences: Sentences) -> Tensor:
        """described [tokens, own width] -> [tokens, width]"""
        return described


class CharacterGlobal(Component):
    """CG: a BiLSTM over each word's characters (3), then attention between the words (4-6)."""

    reads_characters, reads_vectors = True, False
    initial_weight = 0.1

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__(settings, vector_width)
        self.width = self.own_width = 2 * settings.character_lstm_width
        self.lstm = CharacterRNN(
            "LSTM",
            input_width=settings.character_width,
            width=self.width,
            n_layers=1,
            dropout=settings.character_dropout,
        )
        self.attention = None
        if settings.use_attention:
            self.attention = AdditiveAttention(
                width=self.width, attention_width=settings.attention_width
            )

    def describe(self, words: Words) -> Tensor:
        return self.lstm(words.characters, words.character_mask)

    def forward(self, described: Tensor, sentences: Sentences) -> Tensor:
        return self.attention(described, sentences.rows) if self.attention else described


class CharacterLocal(Component):
    """CL = Max(Conv(Mask(x^c))) (7-8)"""

    reads_characters, reads_vectors = True, False
    initial_weight = 0.5

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__(settings, vector_width)
        self.width = self.own_width = settings.n_character_filters
        self.dropout = Dropout(settings.character_dropout)
        self.cnn = CharacterCNN(character_width=settings.character_width, n_filters=self.width)

    def describe(self, words: Words) -> Tensor:
        if self.training and not self.dropout.prob and words.character_ids.is_cpu:
            assert words.character_table is not None
            return self.cnn.from_ids(words.character_ids, words.character_table)
        return self.cnn(self.dropout(words.characters), words.character_mask)


class WordAttention(nn.Module):
    """h^WG = Att(x^w, x^w, x^w) (9-10), which both WG and WL start from.

    AMFF* puts a BiLSTM before it; without attention it is the vector itself.
    """

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__()
        self.dropout = Dropout(settings.word_dropout)
        self.lstm = None
        if settings.use_word_lstm:
            if vector_width % 2:
                raise LaminerError(
                    f"use_word_lstm needs vectors of even width, not {vector_width}."
                )
            self.lstm = BiRNN("LSTM", input_width=vector_width, width=vector_width)
        self.use_attention = settings.use_attention
        self.scale = vector_width**-0.5 if settings.scale_word_attention else 1.0

    def forward(self, vectors: Tensor, rows: Rows) -> Tensor:
        states = self.dropout(vectors)
        if self.lstm:
            states = self.lstm.read(states, rows)
        return dot_attention(states, rows, self.scale) if self.use_attention else states


class WordGlobal(Component):
    """WG = h^WG (10)"""

    initial_weight = 1.5

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__(settings, vector_width)
        self.width = vector_width

    def forward(self, described: Tensor, sentences: Sentences) -> Tensor:
        return sentences.attended


class WordLocal(Component):
    """WL_t = max(FFN(h^WG_t), FFN(h^WG_t+1)) (11); a sentence's last word pools only itself."""

    initial_weight = 0.1

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__(settings, vector_width)
        self.width = settings.word_local_width or vector_width
        self.dropout = Dropout(settings.dropout)
        self.feed_forward = nn.Linear(vector_width, self.width)

    def forward(self, described: Tensor, sentences: Sentences) -> Tensor:
        rows, layer = sentences.rows, self.feed_forward
        states = large_product(self.dropout(sentences.attended), layer.weight)
        following = rows.flatten(torch.cat([rows.items[:, 1:], rows.items[:, -1:]], dim=1))
        return torch.maximum(states, states.index_select(0, following)) + layer.bias


_BUILT_IN = {
    "CG": f"{__name__}:CharacterGlobal",
    "CL": f"{__name__}:CharacterLocal",
    "WG": f"{__name__}:WordGlobal",
    "WL": f"{__name__}:WordLocal",
    "affixes": "laminer.models.amff_affixes:Affixes",
}


def component_named(name: str) -> type[Component]:
    """A built-in component, or a user's own as `module:Class`."""
    path = _BUILT_IN.get(name, name)
    cause = "it is not a subclass of Component" if ":" in name else "there is none of that name"
    try:
        kind = pkgutil.resolve_name(path) if ":" in path else None
    except (ImportError, AttributeError, ValueError) as error:
        kind, cause = None, str(error)
    if not (isinstance(kind, type) and issubclass(kind, Component)):
        raise LaminerError(
            f"Cannot use the component {name!r}: {cause}. Choose from {', '.join(_BUILT_IN)}, or "
            "name a class of your own on Python's path as module:Class."
        )
    return kind
