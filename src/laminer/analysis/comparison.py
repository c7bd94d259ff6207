"""Whether one set of predictions is really better than another: a paired bootstrap by document."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from laminer.analysis.mistakes import place_in
from laminer.analysis.scores import Report, evaluate, paired, scored_entities, to_score
from laminer.documents import Document, Entity, Source
from laminer.errors import LaminerError
from laminer.formats import entity_to_json

CONFIDENCE = 0.95
MIN_DOCUMENTS = 10
_RESAMPLES = 10_000


@dataclass(frozen=True)
class Change:
    document: Document  # the gold one
    entity: Entity
    is_gold: bool  # a gold entity that one side missed; otherwise one side's wrong prediction

    @property
    def place(self) -> Source | str:
        return place_in(self.document, self.entity if self.is_gold else None, self.entity.start)


@dataclass(frozen=True)
class Comparison:
    """`difference` is B's F1 minus A's, and `interval` its 95% confidence interval.

    `fixed` are A's mistakes that B does not make, and `broken` the reverse.
    """

    a: Report
    b: Report
    interval: tuple[float, float]
    n_documents: int
    fixed: tuple[Change, ...]
    broken: tuple[Change, ...]

    @property
    def difference(self) -> float:
        return self.b.f1 - self.a.f1

    @property
    def significant(self) -> bool:
        return not self.interval[0] <= 0 <= self.interval[1]

    def to_dict(self) -> dict[str, Any]:
        def listed(changes: Iterable[Change]) -> list[dict[str, Any]]:
            return [
                {"place": str(c.place)}
                | entity_to_json(c.entity, score=False)
                | {"mistake": "missed" if c.is_gold else "spurious"}
                for c in changes
            ]

        return {
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
            "difference": self.difference,
            "interval": list(self.interval),
            "confidence": CONFIDENCE,
            "significant": self.significant,
            "documents": self.n_documents,
            "fixed": listed(self.fixed),
            "broken": listed(self.broken),
        }


def compare(gold: Iterable[Any], a: Iterable[Any], b: Iterable[Any]) -> Comparison:
    """Compare two sets of predictions for the same gold documents, scored as by `evaluate`."""
    gold, a, b = list(to_score(gold, "gold")), list(to_score(a, "a")), list(to_score(b, "b"))
    counts, fixed, broken = [], list[Change](), list[Change]()
    for (truth, first), (_, second) in zip(paired(gold, a), paired(gold, b), strict=True):
        if not truth.annotated:
            continue
        expected, *sides = (scored_entities(truth, d.entities) for d in (truth, first, second))
        counts.append([[2 * len(s.keys() & expected), len(s) + len(expected)] for s in sides])
        wrong_a, wrong_b = (side.keys() ^ expected.keys() for side in sides)
        entities = sides[0] | sides[1] | expected
        for changes, keys in ((fixed, wrong_a - wrong_b), (broken, wrong_b - wrong_a)):
            changes += [Change(truth, entities[key], key in expected) for key in sorted(keys)]
    if len(counts) < MIN_DOCUMENTS:
        raise LaminerError(
            f"The gold data has {len(counts)} document(s), and a comparison needs {MIN_DOCUMENTS}. "
            "Add more, or cut them with --documents paragraph."
        )
    interval = bootstrap_interval(np.array(counts))
    return Comparison(
        evaluate(gold, a), evaluate(gold, b), interval, len(counts), tuple(fixed), tuple(broken)
    )


def bootstrap_interval(
    counts: NDArray[np.int64], resamples: int = _RESAMPLES
) -> tuple[float, float]:
    """`counts` [documents, 2 sides, 2] holds the numerator and denominator of each F1.

    Percentiles alone are too narrow for few documents, so they are widened to those of Student's
    t (Hesterberg 2015).
    """
    n, generator = len(counts), np.random.default_rng(0)
    # Documents with equal counts are drawn together, which bounds the work.
    kinds, sizes = np.unique(counts.reshape(n, 4), axis=0, return_counts=True)
    chunks = np.array_split(np.arange(resamples), 1 + len(kinds) * resamples // 4_000_000)
    sums = np.concatenate([generator.multinomial(n, sizes / n, len(c)) @ kinds for c in chunks])
    f1 = sums[:, 0::2] / np.maximum(sums[:, 1::2], 1)
    z, freedom = NormalDist().inv_cdf((1 + CONFIDENCE) / 2), n - 1
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    tail = NormalDist().cdf(-t * (n / freedom) ** 0.5)
    low, high = np.quantile(f1[:, 1] - f1[:, 0], [tail, 1 - tail]).tolist()
    return low, high
