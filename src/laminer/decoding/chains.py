"""Where the CRF's chains end.

A chain is a given sentence or a paragraph, so that no guessed boundary and no window's edge can
cut a name. A very long one is cut where the network is most confident that no entity goes across,
and both sides are decoded some way beyond the cut, so that it does not show in their scores.
"""

from itertools import pairwise

from laminer.features.passages import Window
from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet

MAX_CHAIN = 512
_OVERLAP = 16


def cut_chains(emissions: Floats, block_starts: list[int], lead: int, tags: TagSet) -> list[Window]:
    """`emissions` is [tokens, layers, tags]; its first `lead` tokens are only context."""
    chains = []
    for first, end in pairwise([*block_starts, len(emissions)]):
        start = max(first, lead)
        while end - start > MAX_CHAIN:
            earliest = start + MAX_CHAIN // 2
            candidates = emissions[earliest : start + MAX_CHAIN - _OVERLAP, :, : len(tags)]
            cut = earliest + _safest_cut(candidates, tags)
            chains.append(Window(max(start - _OVERLAP, first), start, cut, cut + _OVERLAP))
            start = cut
        chains.append(Window(max(start - _OVERLAP, first), start, end, end))
    return chains


def _safest_cut(emissions: Floats, tags: TagSet) -> int:
    def lead(emissions: Floats, favoured: slice) -> Floats:
        others = emissions[..., ~tags.mask(favoured)]
        return emissions[..., favoured].max(axis=-1) - others.max(axis=-1)

    confidence = lead(emissions[:-1], tags.closers) + lead(emissions[1:], tags.openers)
    return int(confidence.min(axis=1).argmax()) + 1
