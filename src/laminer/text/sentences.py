"""Guesses at where sentences start.

A guess only shapes the context that the network reads: an entity may cross it. It works on the
model's own tokens, so an abbreviation that keeps its full stop never ends a sentence.
"""

import numpy as np
import regex
from numpy.typing import NDArray

_CLOSERS = r"""[\p{Pe}\p{Pf}"']{0,4}+"""
_SENTENCE_END = regex.compile(
    rf"[。！？]{_CLOSERS}(?!\p{{Sentence_Terminal}})"
    rf"|[\p{{Sentence_Terminal}}…]{_CLOSERS}(?=\s++[^\p{{Ll}}\p{{Sentence_Terminal}}])"
)


def find_sentence_starts(text: str, token_starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """The tokens that follow a stop which is itself the start of a token."""
    spans = [match.span() for match in _SENTENCE_END.finditer(text, concurrent=False)]
    stops, ends = np.array(spans, np.int64).reshape(-1, 2).T
    following = np.searchsorted(token_starts, ends)
    stops, following = (array[following < len(token_starts)] for array in (stops, following))
    return following[token_starts[np.searchsorted(token_starts, stops)] == stops]
