"""Passages to the tensors of a PyTorch network, in training and for dev scores."""

from collections.abc import Callable, Sequence

import numpy as np

from laminer.features.batches import WindowSettings, make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vocabulary import Vocabulary
from laminer.features.word_cache import CACHED_WORDS, WordCache
from laminer.layers.tensors import to_tensors
from laminer.models.network import Network, Tensors

Inputs = tuple[Tensors, Tensors, list[Tensors]]  # the arguments of a network


class Collator:
    def __init__(self, vocabulary: Vocabulary, frozen: Callable[[Passage], Floats] | None) -> None:
        """`frozen` gives the features of a language model that is not trained."""
        self._words = WordCache(vocabulary.encode, CACHED_WORDS)
        self.frozen = frozen

    def collate(
        self, network: Network, passages: Sequence[Passage], window_settings: WindowSettings
    ) -> Inputs:
        batch = make_batch(passages, window_settings, network.lexicon)
        device = network.crf.start.device
        if self.frozen is not None:
            batch.tokens["encoded"] = np.concatenate([self.frozen(p) for p in passages])
        windows: list[Tensors] = []
        if network.encoder is not None:
            text = network.encoder.text
            windows = [to_tensors(w, device) for p in passages for w in text.windows(p)]
        return (
            to_tensors(self._words(batch.words), device),
            to_tensors(batch.tokens, device),
            windows,
        )
