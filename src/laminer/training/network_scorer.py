"""The PyTorch network as the tagger's scorer, so that dev scores come from the tagging code."""

from collections.abc import Sequence

import torch
from torch import Tensor

from laminer.features.batches import make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vectors import Arrays
from laminer.features.word_cache import WordCache
from laminer.models.network import Network
from laminer.tagging.tagger import ROW_TOKENS


def to_tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}


class NetworkScorer:
    def __init__(self, network: Network, features: WordCache) -> None:
        self._network = network
        self._features = features

    @torch.no_grad()
    def __call__(self, passages: Sequence[Passage]) -> Floats:
        batch = make_batch(passages, self._features, ROW_TOKENS)
        device = self._network.crf.start.device
        emissions, _ = self._network.eval()(
            to_tensors(batch.words, device), to_tensors(batch.tokens, device)
        )
        return emissions.numpy(force=True)
