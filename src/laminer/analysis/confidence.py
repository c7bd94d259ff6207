"""How far scores can be trusted, and where to put a threshold on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from laminer.analysis.scores import paired, scored_entities
from laminer.documents import Document

# Tagging with this finds the low-scoring candidates that a curve needs.
LOWEST_SCORE = 0.001
_BINS = 10


class Point(NamedTuple):
    min_score: float
    precision: float
    recall: float


class Bin(NamedTuple):
    mean_score: float
    precision: float
    size: int


@dataclass(frozen=True)
class Ranking:
    """Predictions from the highest score down."""

    scores: NDArray[np.float64]
    is_right: NDArray[np.bool_]
    n_gold: int

    @classmethod
    def of(cls, gold: Iterable[Document], predicted: Iterable[Document]) -> Self | None:
        """None unless there are predictions, and all have scores."""
        rows, n_gold = [], 0
        for truth, guess in paired(gold, predicted):
            if truth.annotated:
                expected, found = (scored_entities(truth, d.entities) for d in (truth, guess))
                n_gold += len(expected)
                rows += [(entity.score, key in expected) for key, entity in found.items()]
        if not rows or any(score is None for score, _ in rows):
            return None
        scores, is_right = np.array(sorted(rows, reverse=True), float).T
        return cls(scores, is_right.astype(bool), n_gold)

    def curve(self) -> list[Point]:
        """What `--min-score` gives at each score that occurs."""
        lasts = np.flatnonzero(np.diff(self.scores, append=-1))
        right = self.is_right.cumsum()[lasts]
        columns = self.scores[lasts], right / (lasts + 1), right / max(self.n_gold, 1)
        return [Point(*row) for row in np.stack(columns, axis=1).tolist()]

    def for_precision(self, wanted: float) -> Point | None:
        """The most recall that comes with it."""
        return next((point for point in self.curve()[::-1] if point.precision >= wanted), None)

    def for_recall(self, wanted: float) -> Point | None:
        """The most precision that comes with it."""
        enough = (point for point in self.curve() if point.recall >= wanted)
        return max(enough, key=lambda point: point.precision, default=None)

    def reliability(self) -> list[Bin]:
        """In ten equal ranges of score, those that are not empty."""
        bins = np.minimum((self.scores * _BINS).astype(int), _BINS - 1)
        members = (bins == index for index in np.unique(bins))
        return [
            Bin(float(self.scores[own].mean()), float(self.is_right[own].mean()), int(own.sum()))
            for own in members
        ]

    def calibration_error(self) -> float:
        """The expected gap between an entity's score and the precision of its bin."""
        gaps = (abs(b.mean_score - b.precision) * b.size for b in self.reliability())
        return sum(gaps) / len(self.scores)
