"""Product quantisation (Jégou et al. 2011): a row is kept as one byte for every few columns."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_PART_WIDTH = 6
_N_CENTROIDS = 256
_SAMPLE_ROWS = 50_000
_ROUNDS = 12
_CHUNK_ROWS = 2048


@dataclass(frozen=True)
class QuantizedRows:
    centroids: Floats  # [parts, 256, part width]
    codes: NDArray[np.uint8]  # [rows, parts]

    @classmethod
    def fit(cls, rows: NDArray[np.floating[Any]]) -> Self:
        """k-means on each part. Rows are padded with zeros to a whole number of parts."""
        generator = np.random.default_rng(0)
        sample = generator.permutation(len(rows))[:_SAMPLE_ROWS]
        all_centroids, all_codes = [], []
        for first in range(0, rows.shape[1], _PART_WIDTH):
            part = rows[:, first : first + _PART_WIDTH].astype(np.float32)
            part = np.pad(part, [(0, 0), (0, _PART_WIDTH - part.shape[1])])
            centroids = _k_means(part[sample])
            all_centroids.append(centroids)
            all_codes.append(_nearest(part, centroids))
        return cls(np.stack(all_centroids), np.stack(all_codes, axis=1))

    def take(self, rows: NDArray[np.int64]) -> Floats:
        n_parts, n_centroids, width = self.centroids.shape
        indices = self.codes[rows] + np.arange(n_parts) * n_centroids
        parts = self.centroids.reshape(-1, width).take(indices, axis=0)
        return parts.reshape(len(rows), n_parts * width)


def _k_means(points: Floats) -> Floats:
    centroids = np.resize(points, (_N_CENTROIDS, points.shape[1]))
    for _ in range(_ROUNDS):
        nearest = _nearest(points, centroids)
        counts = np.bincount(nearest, minlength=_N_CENTROIDS)
        sums = np.stack([np.bincount(nearest, c, _N_CENTROIDS) for c in points.T], axis=1)
        centroids[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    return centroids


def _nearest(points: Floats, centroids: Floats) -> NDArray[np.uint8]:
    # argmin |p - c|² = argmax p·c - |c|²/2
    half_norms = (centroids**2).sum(axis=1) / 2
    chunks = np.split(points, range(_CHUNK_ROWS, len(points), _CHUNK_ROWS))
    nearest = [(chunk @ centroids.T - half_norms).argmax(axis=1) for chunk in chunks]
    return np.concatenate(nearest).astype(np.uint8)
