"""The best legal path of each of many chains. Arguments are those of `ForwardBackward`."""

from itertools import pairwise

import numpy as np

from laminer.decoding.forward_backward import Steps
from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet
from laminer.text.tokens import Indices

_MAX_DENSE_TAGS = 41


def best_path(scores: Floats, moves: Floats, steps: Steps, tags: TagSet) -> Indices:
    best = scores.take(steps.tokens[0], axis=0)
    per_token = len(moves) > 1
    if per_token:
        moves = moves[steps.tokens[0]]
    if per_token or len(tags) <= _MAX_DENSE_TAGS:
        best = _over_all_moves(best, moves, steps)
        if len(steps.firsts) == 1:
            return _back_along_one(best, moves)
    else:
        _over_promising_moves(best, moves[0], steps, tags)

    moves_into = np.ascontiguousarray(moves.mT)
    path = np.empty(len(scores), np.int64)
    following = path[:0]
    for first, stop in reversed(steps.bounds):
        if per_token:
            into = moves_into[stop + np.arange(len(following)), following]
        else:
            into = moves_into[0].take(following, axis=0)
        best[first : first + len(following)] += into
        following = best[first:stop].argmax(axis=1, out=path[first:stop])
    return path[steps.forward]


def _back_along_one(best: Floats, moves: Floats) -> Indices:
    """One sentence should not wait for several calls of NumPy at each step."""
    sources = (best[:-1, :, None] + moves[1 if len(moves) > 1 else 0 :]).argmax(axis=1)
    path = [int(best[-1].argmax())]
    for token in reversed(range(len(sources))):
        path.append(sources.item(token, path[-1]))
    return np.array(path[::-1])


def _over_all_moves(scores: Floats, moves: Floats, steps: Steps) -> Floats:
    """Chains are the last axis here, so that NumPy's inner loops are long."""
    best, moves = scores.T.copy(), moves.transpose(1, 2, 0)
    for (previous, _), (first, stop) in pairwise(steps.bounds):
        before = best[:, None, previous : previous + stop - first]
        options = before + (moves[..., first:stop] if moves.shape[2] > 1 else moves)
        now = best[:, first:stop]
        now += np.maximum.reduce(options)
    return best.T.copy()


def _over_promising_moves(best: Floats, moves: Floats, steps: Steps, tags: TagSet) -> None:
    """Work per token that is linear in the number of labels."""
    closers, openers = tags.closers, tags.openers
    begin, inner, end = (tags.block(prefix) for prefix in "BIE")
    between = moves[closers, openers]
    # A closer more than this below the best one cannot be any opener's best predecessor.
    spread = np.ptp(between, axis=0).max()
    begin_inner, inner_inner, begin_end, inner_end = (
        moves[source, target].diagonal() for target in (inner, end) for source in (begin, inner)
    )
    chains = np.arange(len(steps.firsts))
    for (previous, _), (first, stop) in pairwise(steps.bounds):
        before, now = best[previous : previous + stop - first], best[first:stop]
        closed = before[:, closers]
        rows, columns = (closed >= closed.max(axis=1, keepdims=True) - spread).nonzero()
        options = between[columns] + closed[rows, columns][:, None]
        now[:, openers] += np.maximum.reduceat(options, rows.searchsorted(chains[: len(now)]))
        begun, continued = before[:, begin], before[:, inner]
        now[:, inner] += np.maximum(begun + begin_inner, continued + inner_inner)
        now[:, end] += np.maximum(begun + begin_end, continued + inner_end)
