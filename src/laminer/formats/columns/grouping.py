"""What a document is, in a file of sentences that marks none.

The document memory helps where neighbouring sentences come from one text and can mislead where
they were shuffled. So the file is measured: in running text a rare word tends to come back in the
next sentence far more often than in a distant one.
"""

from collections.abc import Sequence
from itertools import chain, count

import numpy as np

SENTENCES_PER_RUN = 16
_RUNNING_TEXT_RATIO = 4
_MIN_SHARED_WORDS = 20


def is_running_text(sentences: Sequence[Sequence[str]]) -> bool:
    near, far = shared_rare_words(sentences)
    return near >= max(_MIN_SHARED_WORDS, _RUNNING_TEXT_RATIO * far)


def shared_rare_words(sentences: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Rare words that sentences share with the next one, and with the one half a file away."""
    # A word's number is the place where it first stands, which one pass over the file gives.
    as_written: dict[str, int] = {}
    lowered: dict[str, int] = {}
    places = np.fromiter(map(as_written.setdefault, chain(*sentences), count()), np.int64)
    firsts = np.fromiter(as_written.values(), np.int64, len(as_written))
    numbers, alphabetic = np.zeros_like(places), np.zeros(len(places), bool)
    numbers[firsts] = list(map(lowered.setdefault, map(str.lower, as_written), as_written.values()))
    alphabetic[list(lowered.values())] = list(map(str.isalpha, lowered))
    n = len(sentences)
    # One key for each word of each sentence, however often it stands there.
    keys = np.sort(numbers[places] * n + np.repeat(np.arange(n), list(map(len, sentences))))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    rare = np.bincount(keys // n, minlength=len(places)) <= max(4, n // 100)
    keys = keys[(rare & alphabetic)[keys // n]]

    def shared(distance: int) -> int:
        moved = keys - keys % n + (keys + distance) % n
        return int((keys.take(keys.searchsorted(moved), mode="clip") == moved).sum())

    return shared(1), shared(n // 2)
