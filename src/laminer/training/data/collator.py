"""Passages to the tensors of a PyTorch network, in training and for dev scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from laminer.features.batches import WindowSettings, make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vocabulary import Vocabulary
from laminer.features.word_cache import CACHED_WORDS, WordCache
from laminer.layers.tensors import to_tensors
from laminer.models.network import Network, Tensors
from laminer.training.data.feature_cache import FeatureCache


class Collator:
    def __init__(self, vocabulary: Vocabulary, frozen: FeatureCache | None) -> None:
        self._words = WordCache(vocabulary.encode, CACHED_WORDS)
        self.frozen = frozen

    def collate(
        self, network: Network, passages: Sequence[Passage], window_settings: WindowSettings
    ) -> tuple[Tensors, Tensors, list[Tensors]]:
        """The arguments of the network."""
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


@dataclass(frozen=True)
class TorchBackend:
    """A network in memory as a back end, so that dev scores come from the tagging code."""

    collator: Collator
    network: Network
    concurrent_batches = 1

    def features(self, passages: Sequence[Passage]) -> tuple[Tensors, Tensors, list[Tensors]]:
        return self.collator.collate(self.network, passages, self.network.window_settings)

    @torch.no_grad()
    def emissions(self, features: tuple[Tensors, Tensors, list[Tensors]]) -> Floats:
        return self.network.eval()(*features)[0].float().numpy(force=True)
