"""What a document is, in a file of sentences that marks none.

The document memory helps where neighbouring sentences come from one text and can mislead where
they were shuffled. So the file is measured: in running text a rare word tends to come back in the
next sentence far more often than in a distant one.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

SENTENCES_PER_RUN = 16
_RUNNING_TEXT_RATIO = 4
_MIN_SHARED_WORDS = 20


def is_running_text(sentences: Sequence[Sequence[str]]) -> bool:
    near, far = shared_rare_words(sentences)
    return near >= max(_MIN_SHARED_WORDS, _RUNNING_TEXT_RATIO * far)


def shared_rare_words(sentences: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Rare words that sentences share with the next one, and with the one half a file away."""
    words = list(chain.from_iterable(sentences))
    lower = {word: word.lower() for word in dict.fromkeys(words)}
    numbers = {word: number for number, word in enumerate(dict.fromkeys(lower.values()))}
    number_of = {word: numbers[lowered] for word, lowered in lower.items()}
    n = len(sentences)
    # One key for each word of each sentence, however often it stands there.
    keys = np.fromiter(map(number_of.__getitem__, words), np.int64, len(words)) * n
    keys = np.sort(keys + np.repeat(np.arange(n), list(map(len, sentences))))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    rare = np.bincount(keys // n, minlength=len(numbers)) <= max(4, n // 100)
    keys = keys[(rare & np.fromiter(map(str.isalpha, numbers), bool))[keys // n]]

    def shared(distance: int) -> int:
        moved = keys - keys % n + (keys + distance) % n
        return len(np.intersect1d(keys, moved, assume_unique=True))

    return shared(1), shared(n // 2)
