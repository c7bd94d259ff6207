"""The forward-backward algorithm, for many chains at once and with no padding.

Tagging takes the probabilities of spans from it, and training its loss and gradients.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from laminer.text.tokens import Indices

Doubles = NDArray[np.float64]

# A tag this far below a token's best counts as only this far, so that no product underflows.
_SCORE_FLOOR = -150.0


class Steps:
    """An order of the tokens: all first tokens of the chains, longest chain first, then all
    second tokens, and so on. The chains alive at a step are a prefix of those at the one before.
    """

    def __init__(self, lengths: Indices) -> None:
        self.lasts = lengths.cumsum() - 1
        self.firsts = self.lasts - lengths + 1
        chain = np.arange(len(lengths)).repeat(lengths)
        tokens = np.arange(len(chain))
        step = tokens - self.firsts[chain]
        rank = (-lengths).argsort(kind="stable").argsort()[chain]
        bounds = np.concatenate([[0], np.bincount(step).cumsum()])
        self.bounds: list[tuple[int, int]] = list(pairwise(bounds.tolist()))
        # Each token's place in that order, and its place when every chain is read backwards.
        self.forward = bounds[step] + rank
        self.backward = bounds[lengths[chain] - 1 - step] + rank
        self.tokens = np.empty((2, len(chain)), np.int64)  # the token at each place of the two
        self.tokens[0, self.forward] = self.tokens[1, self.backward] = tokens


class ForwardBackward:
    """Works on rescaled probabilities, so each step is one small matrix product.

    `scores` [tokens, tags] are at most about 0, include those for starting and ending, and are
    -inf where a tag is impossible. `moves` are [1, from, to], or in a pairwise CRF
    [tokens, from, to], the moves into each token.
    """

    def __init__(self, scores: NDArray[Any], moves: NDArray[Any], steps: Steps) -> None:
        self.steps = steps
        weights = np.exp(np.maximum(scores, _SCORE_FLOOR), dtype=np.float64)
        weights[scores == -np.inf] = 0
        self.moves: Doubles = np.exp(moves, dtype=np.float64)
        per_token = len(moves) > 1
        # Backward is forward over reversed chains, so both run in one loop.
        if per_token:
            leaving = np.roll(self.moves, -1, axis=0).mT
            matrices = np.stack([self.moves[steps.tokens[0]], leaving[steps.tokens[1]]])
        else:
            matrices = np.concatenate([self.moves, self.moves.mT])
        # [directions, places, tags]: the weight of all ways up to and with a tag, summing to 1
        through = self._through = weights.take(steps.tokens, axis=0)
        scales = self._scales = np.empty((2, len(scores), 1))
        ones = np.ones((scores.shape[1], 1))
        before = None
        for first, stop in steps.bounds:
            now = through[:, first:stop]
            if before is not None and per_token:
                now *= (before[:, : stop - first, None] @ matrices[:, first:stop])[:, :, 0]
            elif before is not None:
                now *= before[:, : stop - first] @ matrices
            now /= np.matmul(now, ones, out=scales[:, first:stop])
            before = now

    def log_totals(self) -> Doubles:
        """[chains]: log Σ_y exp(score(y))"""
        return np.add.reduceat(np.log(self._scales[0, self.steps.forward, 0]), self.steps.firsts)

    def up_to(self, tokens: Indices) -> Doubles:
        """p(y_t | the chain up to t)"""
        return self._through[0].take(self.steps.forward[tokens], axis=0)

    def onward(self, tokens: Indices) -> Doubles:
        """p(y_t | the chain from t on)"""
        return self._through[1].take(self.steps.backward[tokens], axis=0)

    def marginals(self, tokens: Indices) -> Doubles:
        """p(y_t)"""
        before = self.up_to(tokens - 1)
        # A product per token: one large product would wake BLAS threads, which then spin.
        arriving = (before[:, None] @ self.moves[tokens if len(self.moves) > 1 else 0])[:, 0]
        arriving[self.steps.forward[tokens] < len(self.steps.firsts)] = 1
        weights = arriving * self.onward(tokens)
        return weights / weights.sum(axis=1, keepdims=True)

    def given_previous(self, tokens: Indices, previous_tags: Indices) -> Doubles:
        """p(y_t | y_t-1)"""
        leaving = self.moves[tokens if len(self.moves) > 1 else 0, previous_tags]
        weights = leaving * self.onward(tokens)
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(np.float64).tiny)

    def of_spans(self, starts: Indices, lengths: Indices, tags: Indices) -> Doubles:
        """p(y_s..y_e) = p(y_s) Π_{s < t ≤ e} p(y_t | y_t-1). The spans' `tags` lie end to end."""
        firsts = lengths.cumsum() - lengths
        probabilities = np.empty(len(tags))
        probabilities[firsts] = self.marginals(starts)[np.arange(len(starts)), tags[firsts]]
        tokens = np.arange(len(tags)) + (starts - firsts).repeat(lengths)
        later = np.flatnonzero(tokens != starts.repeat(lengths))
        following = self.given_previous(tokens[later], tags[later - 1])
        probabilities[later] = following[np.arange(len(later)), tags[later]]
        return np.multiply.reduceat(probabilities, firsts)
