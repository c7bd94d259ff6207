"""The learning curve: every model so far, scored on the same held-out texts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from laminer.documents import Document
from laminer.integrations.annotation.decisions import Snapshot

_GROWTH = 1.15  # of the training data, between two points that are kept


def extended(snapshots: Sequence[Snapshot], new: Snapshot) -> list[Snapshot]:
    """The newest model is always the last point, and older ones thin out."""
    kept = [snapshot for snapshot in snapshots if snapshot.n_texts < new.n_texts]
    if len(kept) > 1 and kept[-1].n_texts < _GROWTH * kept[-2].n_texts:
        kept.pop()
    return [*kept, new]


def points(snapshots: Sequence[Snapshot], held_out: Mapping[str, Document]) -> list[dict[str, Any]]:
    """F1 with the margin of a 95% interval, from its variance as a ratio of sums over texts."""
    gold = {key: {(e.start, e.end, e.label) for e in d.entities} for key, d in held_out.items()}
    curve = []
    for snapshot in snapshots if any(gold.values()) else ():
        counts = []
        for key in gold.keys() & snapshot.found.keys():
            marked = held_out[key].labels
            found = {span for span in snapshot.found[key] if marked is None or span[2] in marked}
            counts.append((2 * len(found & gold[key]), len(found) + len(gold[key])))
        if total := sum(size for _, size in counts):
            f1 = sum(right for right, _ in counts) / total
            spread = math.sqrt(sum((right - f1 * size) ** 2 for right, size in counts)) / total
            # A few texts that are all right, or all wrong, show no spread and prove little.
            margin = max(1.96 * spread, 1 / len(counts))
            curve.append({"texts": snapshot.n_texts, "f1": f1, "margin": margin})
    return curve
