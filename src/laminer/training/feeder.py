"""Passages to the tensors of a PyTorch network, in training and for dev scores."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from laminer.features.batches import Reading, make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vocabulary import Vocabulary
from laminer.features.word_cache import WordCache
from laminer.layers.tensors import to_tensors
from laminer.models.network import Network, Tensors
from laminer.tagging.finder import Scorer
from laminer.tagging.runtime import CACHED_WORDS
from laminer.training.feature_cache import FeatureCache


class Feeder:
    def __init__(self, vocabulary: Vocabulary, frozen: FeatureCache | None) -> None:
        self._words = WordCache(vocabulary.encode, CACHED_WORDS)
        self.frozen = frozen

    def feed(
        self, network: Network, passages: Sequence[Passage], reading: Reading
    ) -> tuple[Tensors, Tensors, list[Tensors]]:
        """The arguments of the network."""
        batch = make_batch(passages, self._words, reading, network.lexicon)
        device = network.crf.start.device
        if self.frozen is not None:
            batch.tokens["encoded"] = np.concatenate([self.frozen(p) for p in passages])
        windows: list[Tensors] = []
        if network.encoder is not None:
            text = network.encoder.text
            windows = [to_tensors(w, device) for p in passages for w in text.windows(p)]
        return to_tensors(batch.words, device), to_tensors(batch.tokens, device), windows

    def scorer(self, network: Network) -> Scorer:
        """The network as a tagger's scorer, so that dev scores come from the tagging code."""
        return lambda passages: partial(self._score, network, passages)

    @torch.no_grad()
    def _score(self, network: Network, passages: Sequence[Passage]) -> Floats:
        inputs = self.feed(network, passages, network.reading)
        return network.eval()(*inputs)[0].numpy(force=True)
