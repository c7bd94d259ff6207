"""What the training loop and the export need from every architecture."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from laminer.features.batches import WindowSettings
from laminer.features.lexicon import Lexicon
from laminer.features.vocabulary import Vocabulary
from laminer.layers.crf import CRF
from laminer.layers.encoders import Encoder
from laminer.layers.layer_mix import LayerMix
from laminer.layers.tag_scores import TagScores
from laminer.settings.presets import Settings
from laminer.text.tagset import TagSet

Tensors = Mapping[str, Tensor]
# Scores for the CRF, and auxiliary scores [tokens, layers, tags] with the weights of their losses.
Scores = tuple[Tensor, list[tuple[float, Tensor]]]


@dataclass(frozen=True)
class Task:
    """What a network is built for."""

    vocabulary: Vocabulary
    tags: TagSet
    n_layers: int
    encoder: Encoder | None
    lexicon: Lexicon | None = None

    def scores(self, input_width: int, pairwise: bool = False) -> TagScores:
        return TagScores(input_width, self.tags, self.n_layers, pairwise)


class Network(nn.Module, ABC):
    """Two stages, each exported as a graph: one per distinct word, and one over the tokens.

    A language model and a lexicon are `evidence`, which each architecture takes in where its paper
    would. The language model is a part of the network only if it is fine-tuned.
    """

    window_settings: WindowSettings
    # The arrays of a `Batch` that each stage reads at tagging time.
    word_inputs: tuple[str, ...]
    context_inputs: tuple[str, ...]
    spells_any_length = False  # whether tagging may cut the padding off "characters"

    def __init__(self, settings: Settings, task: Task) -> None:
        super().__init__()
        encoder = task.encoder
        self.encoder = encoder if settings.fine_tune_encoder else None
        self.mix = LayerMix(n_outputs=encoder.n_outputs, width=encoder.width) if encoder else None
        self.lexicon = task.lexicon
        self.evidence_widths = [part.width for part in (self.mix, self.lexicon) if part]
        self.crf = CRF(task.tags, n_layers=task.n_layers)
        if settings.passage_tokens:
            self.window_settings = dataclasses.replace(
                self.window_settings, passage_tokens=settings.passage_tokens
            )
        if settings.pairwise_crf:  # a token then has as many scores as there are pairs of tags
            self.window_settings = dataclasses.replace(self.window_settings, batch_tokens=256)

    def evidence(self, tokens: Tensors) -> list[Tensor]:
        """[tokens, width] for each of `evidence_widths`"""
        language = [self.mix(tokens["encoded"])] if self.mix else []
        return language + ([tokens["matches"]] if self.lexicon else [])

    def begin_step(self, layers: Collection[int], done: float) -> None:
        """Training tells which layers of tags a step has targets for, and how far the run is."""

    @abstractmethod
    def encode_words(self, words: Tensors) -> Tensor:
        """[words, width], each row depending on its word alone, so that tagging can cache it."""

    @abstractmethod
    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores: ...

    def forward(self, words: Tensors, tokens: Tensors, windows: Sequence[Tensors] = ()) -> Scores:
        if self.encoder is not None:
            tokens = {**tokens, "encoded": torch.cat([self.encoder(w) for w in windows])}
        return self.read_context(self.encode_words(words), tokens)
