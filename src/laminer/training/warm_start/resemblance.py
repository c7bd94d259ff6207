"""Which words are like those of some names, judged by their word vectors."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from laminer.documents import Document
from laminer.features.vectors import WordVectors
from laminer.text.alignment import covered_tokens
from laminer.text.normalization import normal_form
from laminer.text.tokens import TokenizerSettings, tokenize

_MAX_BACKGROUND = 20_000
_SHRINKAGE = 1.0  # of the covariance, for vectors with a mean square of 1


class Resemblance:
    """A linear discriminant for each label, between the words of its names and all other words."""

    def __init__(
        self,
        documents: Iterable[Document],
        labels: Collection[str],
        vectors: WordVectors,
        tokenizer: TokenizerSettings,
    ) -> None:
        everywhere = Counter[str]()
        in_names = {label: Counter[str]() for label in sorted(labels)}
        for document in documents:
            tokens = tokenize(document, tokenizer)
            words = list(map(normal_form, tokens.words))
            everywhere.update(words)
            for (start, end, label), _ in covered_tokens(document.entities, tokens):
                if label in in_names:
                    in_names[label].update(words[start:end])
        # The "of" in a name says nothing about other occurrences of "of".
        self._known = {
            label: {word for word, count in own.items() if 2 * count >= everywhere[word]}
            for label, own in in_names.items()
        }
        self._vectors = vectors
        self._discriminants: dict[str, tuple[NDArray[np.float64], float]] = {}
        known = set().union(*self._known.values())
        others = [word for word, _ in everywhere.most_common() if word not in known]
        if len(background := self._rows(others[:_MAX_BACKGROUND])) < 2:
            return
        covariance = np.cov(background.T) + _SHRINKAGE * np.eye(vectors.width)
        for label, typical in self._known.items():
            if len(own := self._rows(sorted(typical))):
                direction = np.linalg.solve(covariance, own.mean(axis=0) - background.mean(axis=0))
                middle = (own.mean(axis=0) + background.mean(axis=0)) @ direction / 2
                self._discriminants[label] = direction, middle

    def _rows(self, words: Sequence[str]) -> NDArray[np.float32]:
        rows = self._vectors.lookup(words)
        return rows[rows.any(axis=1)]

    def by_label(self, words: Iterable[str]) -> dict[str, set[str]]:
        """Those of `words` that resemble the names of each label."""
        distinct = list(set(words))
        forms = list(map(normal_form, distinct))
        rows, found = self._vectors.lookup(forms), {}
        for label, known in self._known.items():
            alike = np.array([form in known for form in forms], bool)
            if label in self._discriminants:
                direction, middle = self._discriminants[label]
                alike |= (rows @ direction > middle) & rows.any(axis=1)
            found[label] = {distinct[index] for index in np.flatnonzero(alike)}
        return found

    def of(self, words: Iterable[str]) -> set[str]:
        """Those that resemble the names of any label."""
        return set().union(*self.by_label(words).values())
