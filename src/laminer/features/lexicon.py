"""Phrase lists as evidence: where the phrases of each category match (Chiu and Nichols 2016)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from laminer.errors import LaminerError
from laminer.features.quantization import Floats
from laminer.text.normalization import normal_form
from laminer.text.phrases import PhraseTable
from laminer.text.tokens import TokenizerSettings, split_text

_BEGIN, _INSIDE, _END, _SINGLE = range(4)
_MAX_CATEGORIES = 250


class _Match(NamedTuple):
    """In order of preference: exact before partial, then longer, then earlier."""

    is_partial: bool
    minus_length: int
    start: int
    opens: bool  # whether it holds the first word of its phrase
    closes: bool


@dataclass(frozen=True)
class Lexicon:
    """Case is ignored. A partial match is a phrase's beginning or end, of two or more words and
    at least half its length.
    """

    phrases: Mapping[str, Sequence[Sequence[str]]]  # by category, each as its words
    partial: bool

    @classmethod
    def build(
        cls, entries: Iterable[tuple[str, str]], tokenizer: TokenizerSettings, partial: bool
    ) -> Self:
        """`entries` pairs phrases with categories."""
        phrases: dict[str, set[tuple[str, ...]]] = {}
        for phrase, category in entries:
            if words := phrase_keys(split_text(phrase, tokenizer).words):
                phrases.setdefault(category, set()).add(tuple(words))
        if len(phrases) > _MAX_CATEGORIES:
            raise LaminerError(
                f"The phrase lists have {len(phrases):,} labels, and a lexicon takes at most "
                f"{_MAX_CATEGORIES}. Give kinds of phrase as labels, not their ids."
            )
        return cls({category: sorted(phrases[category]) for category in sorted(phrases)}, partial)

    def recut(self, tokenizer: TokenizerSettings) -> Self:
        """For a finer tokenizer. Words that the old one split stay split."""
        entries = ((" ".join(words), name) for name, own in self.phrases.items() for words in own)
        return self.build(entries, tokenizer, self.partial)

    @property
    def width(self) -> int:
        return 4 * len(self.phrases)

    def match(self, words: Sequence[str]) -> Floats:
        """[tokens, width]: for each category, 1 at the token's place in a phrase: B, I, E or S."""
        marks = np.zeros((len(words), len(self.phrases), 4), np.float32)
        taken: set[tuple[int, int]] = set()
        for match, category in sorted(self._candidates(phrase_keys(words))):
            tokens = range(match.start, match.start - match.minus_length)
            if not taken.isdisjoint(places := [(token, category) for token in tokens]):
                continue
            taken.update(places)
            codes = [_INSIDE] * len(tokens)
            codes[0] = _BEGIN if match.opens else _INSIDE
            codes[-1] = (_END if len(tokens) > 1 else _SINGLE) if match.closes else _INSIDE
            marks[tokens, category, codes] = 1
        return marks.reshape(len(words), self.width)

    def _candidates(self, keys: list[str]) -> Iterator[tuple[_Match, int]]:
        for start, end, found in self.table.matches(keys):
            for category, opens, closes in found:
                yield _Match(not (opens and closes), start - end, start, opens, closes), category

    @cached_property
    def table(self) -> PhraseTable[tuple[int, bool, bool]]:
        """Each phrase or part of one: its category, and whether it opens and closes the phrase."""
        table: PhraseTable[tuple[int, bool, bool]] = PhraseTable()
        for category, phrases in enumerate(self.phrases.values()):
            for words in phrases:
                table.add(words, (category, True, True))
                for n in range(max(2, -(-len(words) // 2)), len(words)) if self.partial else ():
                    table.add(words[:n], (category, True, False))
                    table.add(words[-n:], (category, False, True))
        return table


def phrase_keys(words: Iterable[str]) -> list[str]:
    return [normal_form(word).casefold() for word in words]
