"""A colour for each label: distinct on one page, and the same from page to page."""

import zlib
from collections.abc import Iterable

from laminer.errors import printable

INK = "#111"  # readable on each of them, in a light or a dark page
# After the first four, each is as far as possible, in Oklab, from those before it.
_PALETTE = """
#96c8ff #ffb96e #96e6a0 #f0a0e6 #9ba500 #f06e64 #00b4aa #9b87fa #ffdceb #af96aa #faf05f #0aa5f5
#00f5ff #e1910a #afb98c #e16eb4 #50c873 #c8c82d #befae6 #ff9b9b #5fd2c8 #d7d2b4 #78afd2 #b4a5f0
"""
# The labels of CoNLL and OntoNotes each have a colour of their own.
_USUAL = """
PER ORG LOC MISC PERCENT GPE DATE MONEY NORP CARDINAL PERSON TIME FAC PRODUCT EVENT
WORK_OF_ART LAW LANGUAGE QUANTITY ORDINAL
"""
PALETTE, USUAL_LABELS = _PALETTE.split(), _USUAL.split()


def label_colours(labels: Iterable[str]) -> dict[str, str]:
    """A label's name decides its colour. Of two that would share one, the second takes the next."""
    colours, taken = dict[str, str](), set[int]()
    for label in sorted(set(labels), key=lambda label: (label not in USUAL_LABELS, label)):
        slot = (
            USUAL_LABELS.index(label)
            if label in USUAL_LABELS
            else zlib.crc32(printable(label).encode())
        )
        if len(taken) == len(PALETTE):
            taken.clear()
        while (slot := slot % len(PALETTE)) in taken:
            slot += 1
        taken.add(slot)
        colours[label] = PALETTE[slot]
    return dict(sorted(colours.items()))
