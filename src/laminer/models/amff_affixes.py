"""A fifth component for AMFF, the one that the paper's conclusion suggests."""

import torch
from torch import Tensor, nn

from laminer.models.amff_components import Component, Words
from laminer.settings.presets import AmffSettings

_LENGTH = 3
_BUCKETS = 4999
_WIDTH = 16


class Affixes(Component):
    """Embeddings of a word's prefixes and suffixes of one to three characters, found by hash."""

    reads_vectors = False
    width = own_width = 2 * _LENGTH * _WIDTH

    def __init__(self, settings: AmffSettings, vector_width: int) -> None:
        super().__init__(settings, vector_width)
        self.embedding = nn.Embedding(_BUCKETS, _WIDTH)
        nn.init.normal_(self.embedding.weight, std=0.1)

    def describe(self, words: Words) -> Tensor:
        ids = words.character_ids
        last = (ids > 0).sum(dim=1, keepdim=True) - 2
        from_end = (last - torch.arange(_LENGTH, device=ids.device)).clamp(min=0)
        buckets = []
        for side, characters in enumerate([ids[:, 1 : 1 + _LENGTH], ids.gather(1, from_end)], 1):
            bucket = torch.full_like(ids[:, 0], side)
            for character in characters.unbind(dim=1):
                bucket = (bucket * 131 + character) % _BUCKETS
                buckets.append(bucket)
        return self.embedding(torch.stack(buckets, dim=1)).flatten(1)
