"""The CRF at tagging time: the best legal path, and the exact probability of each of its spans.

    score(y) = start[y_1] + Σ_t emissions[t, y_t] + Σ_t transitions[y_t, y_t+1] + end[y_n]
    p(y) ∝ exp(score(y) / temperature)

In a pairwise CRF the network adds a score of its own to each transition at each token.
Many chains are decoded at once, step by step, with no padding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet
from laminer.text.tokens import Indices

Doubles = NDArray[np.float64]

# A tag this far below a token's best counts as only this far, so that no product underflows.
EMISSION_FLOOR = -150.0


class Found(NamedTuple):
    """Arrays with one entry per entity."""

    starts: Indices
    ends: Indices
    labels: Indices
    scores: Doubles


class _Steps:
    """An order of the tokens: all first tokens of the chains, longest chain first, then all
    second tokens, and so on. The chains alive at a step are a prefix of those at the one before.
    """

    def __init__(self, lengths: Indices) -> None:
        self.lasts = lengths.cumsum() - 1
        self.firsts = self.lasts - lengths + 1
        chain = np.repeat(np.arange(len(lengths)), lengths)
        step = np.arange(len(chain)) - self.firsts[chain]
        rank = np.argsort(np.argsort(-lengths, kind="stable"))[chain]
        bounds = np.concatenate([[0], np.bincount(step).cumsum()])
        self.bounds: list[tuple[int, int]] = list(pairwise(bounds.tolist()))
        # Each token's place in that order, and its place when every chain is read backwards.
        self.forward = bounds[step] + rank
        self.backward = bounds[lengths[chain] - 1 - step] + rank


@dataclass(frozen=True)
class Decoder:
    tags: TagSet
    transitions: Floats  # [layers, from, to]
    start: Floats  # [layers, tags]
    end: Floats  # [layers, tags]
    temperature: float = 1.0

    def decode(self, emissions: Floats, lengths: Sequence[int], layer: int) -> Found:
        """`emissions` [tokens, tags] are one layer's, for chains laid end to end."""
        tags, steps = self.tags, _Steps(np.array(lengths))
        is_opener, is_closer = tags.mask(tags.openers), tags.mask(tags.closers)
        # [1, from, to]; or if pairwise [tokens, from, to], the moves into each token
        moves = np.where(tags.legal_moves, self.transitions[layer], -np.inf)[None]
        emissions, pairs = emissions[:, : len(tags)], emissions[:, len(tags) :]
        if pairs.size:
            moves = moves + pairs.reshape(-1, len(tags), len(tags))
            moves -= moves.max(axis=(1, 2), keepdims=True)
        scores = emissions - emissions.max(axis=1, keepdims=True)
        scores[steps.firsts] += np.where(is_opener, self.start[layer], -np.inf)
        scores[steps.lasts] += np.where(is_closer, self.end[layer], -np.inf)

        path = self._best_path(scores, moves, steps)
        inside = path != tags.outside
        starts = np.flatnonzero(inside & is_opener[path])
        lasts = np.flatnonzero(inside & is_closer[path])
        probabilities = np.zeros(0)
        if len(starts):
            probabilities = self._span_probabilities(scores, moves, steps, path, starts, lasts)
        return Found(starts, lasts + 1, tags.label_of[path[starts]], probabilities)

    def _best_path(self, scores: Floats, moves: Floats, steps: _Steps) -> Indices:
        """Viterbi over legal moves only."""
        closers, openers = self.tags.closers, self.tags.openers
        begin, inner, end = (self.tags.block(prefix) for prefix in "BIE")
        moves = _in_order(moves, steps.forward)
        pairwise_crf = len(moves) > 1
        between = moves[:, closers, openers]
        # A closer more than this below the best one cannot be any opener's best predecessor.
        # Few remain, which keeps the work per token linear in the number of labels.
        spread = np.ptp(between, axis=1).max()
        within = [
            moves[:, source, target].diagonal(axis1=1, axis2=2)
            for target in (inner, end)
            for source in (begin, inner)
        ]
        best = np.empty_like(scores)
        best[steps.forward] = scores
        chains = np.arange(len(steps.firsts))
        for (previous, _), (first, stop) in pairwise(steps.bounds):
            before, now = best[previous : previous + stop - first], best[first:stop]
            closed = before[:, closers]
            rows, columns = (closed >= closed.max(axis=1, keepdims=True) - spread).nonzero()
            options = between[first + rows if pairwise_crf else 0, columns]
            options += closed[rows, columns][:, None]
            now[:, openers] += np.maximum.reduceat(options, rows.searchsorted(chains[: len(now)]))
            begin_inner, inner_inner, begin_end, inner_end = (
                [move[first:stop] for move in within] if pairwise_crf else within
            )
            begun, continued = before[:, begin], before[:, inner]
            now[:, inner] += np.maximum(begun + begin_inner, continued + inner_inner)
            now[:, end] += np.maximum(begun + begin_end, continued + inner_end)

        moves_into = np.ascontiguousarray(moves.mT)
        path = np.empty(len(scores), np.int64)
        following = path[:0]
        for first, stop in reversed(steps.bounds):
            places = stop + chains[: len(following)] if pairwise_crf else 0
            best[first : first + len(following)] += moves_into[places, following]
            following = path[first:stop] = best[first:stop].argmax(axis=1)
        return path[steps.forward]

    def _span_probabilities(
        self,
        scores: Floats,
        moves: Floats,
        steps: _Steps,
        path: Indices,
        starts: Indices,
        lasts: Indices,
    ) -> Doubles:
        """p(y_s..y_e) = p(y_e) Π_{s ≤ t < e} p(y_t | y_t+1), from rescaled forward-backward."""
        weights = np.exp(np.maximum(scores / self.temperature, EMISSION_FLOOR), dtype=np.float64)
        weights[scores == -np.inf] = 0
        move_weights = np.exp(moves / self.temperature, dtype=np.float64)
        # Backward is forward over reversed chains, so both run in one loop. `arriving` is the
        # weight of all ways into a tag, and `through` includes the tag's own; it sums to 1.
        leaving = np.roll(move_weights, -1, axis=0).mT
        matrices = np.stack(
            [_in_order(move_weights, steps.forward), _in_order(leaving, steps.backward)]
        )
        pairwise_crf = len(moves) > 1
        through = np.empty((2, *weights.shape))
        through[0, steps.forward] = through[1, steps.backward] = weights
        arriving = np.ones_like(through)
        ones = np.ones((weights.shape[1], 1))
        for (previous, _), (first, stop) in pairwise(steps.bounds):
            before, now = through[:, previous : previous + stop - first], through[:, first:stop]
            if pairwise_crf:
                arriving[:, first:stop] = (before[:, :, None] @ matrices[:, first:stop])[:, :, 0]
            else:
                np.matmul(before, matrices[:, 0], out=arriving[:, first:stop])
            now *= arriving[:, first:stop]
            now /= now @ ones

        marginals = through[0, steps.forward[lasts]] * arriving[1, steps.backward[lasts]]
        last = marginals[np.arange(len(lasts)), path[lasts]] / marginals.sum(axis=1)
        going_on = np.flatnonzero(~self.tags.mask(self.tags.closers)[path])
        tag, following = path[going_on], path[going_on + 1]
        given_next = (
            through[0, steps.forward[going_on], tag]
            * move_weights[going_on + 1 if pairwise_crf else 0, tag, following]
            / arriving[0, steps.forward[going_on + 1], following]
        )
        entity = starts.searchsorted(going_on, side="right") - 1
        np.multiply.at(last, entity, given_next)
        return last


def _in_order(moves: NDArray[Any], places: Indices) -> NDArray[Any]:
    """Moves per token in the order of the steps; moves that all tokens share stay as they are."""
    return moves[np.argsort(places)] if len(moves) > 1 else moves
