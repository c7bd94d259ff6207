"""Everything that the network learns about a word from the word alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from laminer.features.vectors import Arrays, WordVectors
from laminer.text.normalization import normal_form

if TYPE_CHECKING:  # tagging starts sooner without them
    from laminer.settings.presets import Settings

PADDING, UNKNOWN_CHARACTER, WORD_EDGE = range(3)
N_RESERVED_CHARACTERS = 3
RARE_WORD = 0
N_SHAPES = 8

# Of a longer word, the character network sees the two ends.
_MAX_SPELLED = 16
_ZEROS = str.maketrans("123456789", "0" * 9)


def clip(word: str, limit: int) -> str:
    return word if len(word) <= limit else word[: limit // 2] + word[-limit // 2 :]


@dataclass(frozen=True)
class Vocabulary:
    characters: str
    frequent_words: tuple[str, ...]  # the most frequent first
    vectors: WordVectors
    lower_case: bool = False  # whether vectors are looked up in lower case, with 0 for each digit
    n_singletons: int = 0  # of the frequent words, those last ones that training has only once

    @classmethod
    def fit(cls, words: Iterable[str], settings: "Settings", vectors: WordVectors) -> Self:
        characters: Counter[str] = Counter()
        keys: Counter[str] = Counter()
        for word, count in Counter(map(normal_form, words)).items():
            keys[_frequent_key(word)] += count
            characters.update(dict.fromkeys(clip(word, _MAX_SPELLED), count))
        # Characters seen once stay unknown, so that the unknown one is trained too.
        alphabet = {character for character, count in characters.items() if count > 1}
        alphabet |= set("".join(alphabet).swapcase())
        common = keys.most_common(settings.n_frequent_words)
        frequent = tuple(key for key, count in common if count >= settings.min_word_count)
        n_singletons = sum(keys[key] == 1 for key in frequent)
        characters_in_order = "".join(sorted(alphabet))
        return cls(characters_in_order, frequent, vectors, settings.lower_case_words, n_singletons)

    def encode(self, words: Sequence[str]) -> Arrays:
        """One row per word in each array."""
        forms = [normal_form(word) for word in words]
        keys = [_frequent_key(form) for form in forms]
        vectors = self.vectors.lookup(keys if self.lower_case else forms)
        shapes = np.array([_shape(form) for form in forms], np.int64)
        frequent = [self._frequent_ids.get(key, RARE_WORD) for key in keys]
        return {
            "vectors": vectors,
            "characters": self._spell(forms),
            "shapes": shapes,
            "frequent_words": np.array(frequent, np.int64),
        }

    def _spell(self, forms: Sequence[str]) -> NDArray[np.int64]:
        """[words, 18]: each word's characters between two edge marks, then padding."""
        clipped = np.array([clip(form, _MAX_SPELLED) for form in forms], f"U{_MAX_SPELLED}")
        codes = clipped.view(np.uint32).reshape(len(forms), _MAX_SPELLED)
        ids = self._character_ids.take(codes, mode="clip")
        ids[codes == 0] = PADDING
        spelled = np.full((len(forms), _MAX_SPELLED + 2), PADDING, np.int64)
        spelled[:, 1:-1] = ids
        spelled[:, 0] = spelled[np.arange(len(forms)), np.char.str_len(clipped) + 1] = WORD_EDGE
        return spelled

    @cached_property
    def _character_ids(self) -> NDArray[np.int32]:
        """By code point; the last entry stands for all beyond it."""
        codes = [ord(character) for character in self.characters]
        ids = np.full(max(codes, default=0) + 2, UNKNOWN_CHARACTER, np.int32)
        ids[codes] = np.arange(len(codes)) + N_RESERVED_CHARACTERS
        return ids

    @cached_property
    def _frequent_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.frequent_words, RARE_WORD + 1)}


def memory_key(form: str) -> str:
    """Words with one key count as mentions of each other in the document memory."""
    return form.lower()


def _frequent_key(form: str) -> str:
    return form.lower() if form.isalpha() else form.lower().translate(_ZEROS)


def _shape(form: str) -> int:
    if form.islower():
        return 0 if form.isalpha() else 1
    if form.isupper():
        return 2 if len(form) > 3 else 3
    if form[:1].isupper():
        return 4 if form[1:].islower() else 5
    return 6 if any(map(str.isdigit, form)) else 7
