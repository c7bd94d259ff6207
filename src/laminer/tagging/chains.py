"""Where the CRF's chains end.

A chain is a given sentence or a paragraph, so that no guessed boundary and no window's edge can
cut a name. A very long one is cut where the network is surest that no entity goes across.
"""

from itertools import pairwise

from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet

MAX_CHAIN = 512


def chain_starts(emissions: Floats, block_starts: list[int], tags: TagSet) -> list[int]:
    """`emissions` is [tokens, layers, tags]."""
    starts = []
    for start, end in pairwise([*block_starts, len(emissions)]):
        starts.append(start)
        while end - start > MAX_CHAIN:
            earliest = start + MAX_CHAIN // 2
            start = earliest + _surest_gap(emissions[earliest : start + MAX_CHAIN], tags)
            starts.append(start)
    return starts


def _surest_gap(emissions: Floats, tags: TagSet) -> int:
    def lead(emissions: Floats, favoured: slice) -> Floats:
        others = emissions[..., ~tags.mask(favoured)]
        return emissions[..., favoured].max(axis=-1) - others.max(axis=-1)

    sureness = lead(emissions[:-1], tags.closers) + lead(emissions[1:], tags.openers)
    return int(sureness.min(axis=1).argmax()) + 1
