"""The CRF at tagging time: the best legal path, and the exact probability of each of its spans.

    score(y) = start[y_1] + Σ_t emissions[t, y_t] + Σ_t transitions[y_t, y_t+1] + end[y_n]
    p(y) ∝ exp(score(y) / temperature)

In a pairwise CRF the network adds a score of its own to each transition at each token.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from laminer import core
from laminer.decoding.forward_backward import Doubles, ForwardBackward, Steps
from laminer.decoding.viterbi import best_path
from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet
from laminer.text.tokens import Indices

_LEAST_SCORE = 1e-4  # bounds the number of spans


class DecodedSpans(NamedTuple):
    """Arrays with one entry per entity."""

    starts: Indices
    ends: Indices
    labels: Indices
    scores: Doubles


@dataclass(frozen=True)
class Decoder:
    tags: TagSet
    transitions: Floats  # [layers, from, to]
    start: Floats  # [layers, tags]
    end: Floats  # [layers, tags]
    temperature: float = 1.0

    def decode(
        self, emissions: Floats, lengths: Sequence[int], layer: int, min_score: float = 0
    ) -> DecodedSpans:
        """`emissions` [tokens, tags] are one layer's, for chains laid end to end.

        Given a `min_score`, the result is every span that reaches it, on the best path or not.
        """
        if kernels := core.kernels():
            spans = self.compiled(layer).decode(kernels, emissions, np.array(lengths), min_score)
            return DecodedSpans(*spans)
        tags, steps = self.tags, Steps(np.array(lengths))
        scores, pairs = emissions[:, : len(tags)], emissions[:, len(tags) :]
        scores, moves = self.potentials(scores - row_maxima(scores), pairs, steps, layer)
        if pairs.size:
            moves -= moves.max(axis=(1, 2), keepdims=True)
        if min_score:
            sums = ForwardBackward(scores / self.temperature, moves / self.temperature, steps)
            # Scores are shown rounded, and one that is shown as the threshold should pass it.
            return self._likely_spans(sums, max(min_score - 5e-7, _LEAST_SCORE))
        path = best_path(scores, moves, steps, tags)
        inside = np.flatnonzero(path != tags.outside)
        spelled = path[inside]
        starts = inside[tags.mask(tags.openers)[spelled]]
        ends = inside[tags.mask(tags.closers)[spelled]] + 1
        probabilities = np.zeros(0)
        if len(starts):
            scores /= self.temperature
            sums = ForwardBackward(scores, moves / self.temperature, steps)
            probabilities = sums.of_spans(starts, ends - starts, spelled)
        return DecodedSpans(starts, ends, tags.label_of[path[starts]], probabilities)

    def compiled(self, layer: int) -> "core.extension.Crf":
        weights = self.transitions[layer], self.start[layer], self.end[layer]
        return core.extension.Crf(*weights, self.temperature)

    def _likely_spans(self, sums: ForwardBackward, min_score: float) -> DecodedSpans:
        """A span only loses probability as it grows, so few have to be followed."""
        single, begin, inner, end = (self.tags.block(prefix).start for prefix in "SBIE")
        n_labels = len(self.tags.labels)
        marginals = sums.marginals(np.arange(len(sums.steps.forward)))
        starts, labels = np.nonzero(marginals[:, single : single + n_labels] >= min_score)
        found = [(starts, starts + 1, labels, marginals[starts, single + labels])]
        starts, labels = np.nonzero(marginals[:, begin : begin + n_labels] >= min_score)
        probabilities, previous, length = marginals[starts, begin + labels], begin, 1
        while len(starts):
            following = probabilities[:, None] * sums.given_previous(
                starts + length, previous + labels
            )
            ended, probabilities = (
                following[np.arange(len(starts)), t + labels] for t in (end, inner)
            )
            previous, length = inner, length + 1
            kept = ended >= min_score
            found.append((starts[kept], starts[kept] + length, labels[kept], ended[kept]))
            starts, labels, probabilities = (
                a[probabilities >= min_score] for a in (starts, labels, probabilities)
            )
        return DecodedSpans(*map(np.concatenate, zip(*found, strict=True)))

    def potentials(
        self, scores: Floats, pairs: Floats, steps: Steps, layer: int
    ) -> tuple[Floats, Floats]:
        """The arguments of `ForwardBackward`. `scores` are changed in place."""
        moves, start, end = (table[layer] for table in self._legal)
        scores[steps.firsts] += start
        scores[steps.lasts] += end
        return scores, moves + pairs.reshape(-1, *moves.shape) if pairs.size else moves[None]

    @cached_property
    def _legal(self) -> tuple[Floats, Floats, Floats]:
        tags = self.tags
        return (
            np.where(tags.legal_moves, self.transitions, -np.inf),
            np.where(tags.mask(tags.openers), self.start, -np.inf),
            np.where(tags.mask(tags.closers), self.end, -np.inf),
        )


def row_maxima(scores: Floats) -> Floats:
    """[rows, 1]. Along short rows NumPy finds the place of a maximum faster than its value."""
    return scores[np.arange(len(scores)), scores.argmax(axis=1), None]
