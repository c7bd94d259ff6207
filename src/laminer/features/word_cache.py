"""A bounded memo for arrays that depend on a word alone."""

import threading
from collections.abc import Callable, Sequence

import numpy as np

from laminer.features.vectors import Arrays

CACHED_WORDS = 65_536
_COMPUTED_AT_ONCE = 384


class WordCache:
    """Gives the rows of `compute(words)`, and computes only those it lacks. Safe under threads.

    When it is full it starts afresh: frequent words are back within one batch.
    """

    def __init__(self, compute: Callable[[Sequence[str]], Arrays], capacity: int) -> None:
        self._compute = compute
        self._capacity = capacity
        self._slots: dict[str, int] = {}
        self._tables: Arrays = {}
        self._lock = threading.Lock()

    def __call__(self, words: Sequence[str]) -> Arrays:
        """`words` are distinct, and there is at least one."""
        if len(words) > self._capacity:
            return self._compute(words)
        with self._lock:
            missing = [word for word in words if word not in self._slots]
            if len(self._slots) + len(missing) > self._capacity:
                self._slots.clear()
                missing = list(words)
            missing.sort(key=len)
            for first in range(0, len(missing), _COMPUTED_AT_ONCE):
                self._store(missing[first : first + _COMPUTED_AT_ONCE])
            slots = np.fromiter(map(self._slots.__getitem__, words), np.int64, len(words))
            return {name: table[slots] for name, table in self._tables.items()}

    def _store(self, words: Sequence[str]) -> None:
        first, end = len(self._slots), len(self._slots) + len(words)
        for name, rows in self._compute(words).items():
            if name not in self._tables:
                self._tables[name] = np.empty((self._capacity, *rows.shape[1:]), rows.dtype)
            self._tables[name][first:end] = rows
        self._slots.update(zip(words, range(first, end), strict=True))
