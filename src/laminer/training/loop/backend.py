"""A network in memory as a back end, so that dev scores come from the tagging code."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.models.network import Network
from laminer.training.data.collator import Collator, Inputs


@dataclass(frozen=True)
class TorchBackend:
    collator: Collator
    network: Network
    concurrent_batches = 1

    def features(self, passages: Sequence[Passage]) -> Inputs:
        return self.collator.collate(self.network, passages, self.network.window_settings)

    @torch.no_grad()
    def emissions(self, features: Inputs) -> Floats:
        return self.network.eval()(*features)[0].float().numpy(force=True)
