"""Phrase lists as evidence: where the phrases of each category match (Chiu and Nichols 2016)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from laminer.errors import LaminerError
from laminer.features.quantization import Floats
from laminer.features.vocabulary import normal_form
from laminer.text.tokens import TokenRule, split_text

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
    def build(cls, entries: Iterable[tuple[str, str]], rule: TokenRule, partial: bool) -> Self:
        """`entries` pairs phrases with categories."""
        phrases: dict[str, set[tuple[str, ...]]] = {}
        for phrase, category in entries:
            if words := _keys(split_text(phrase, rule).words):
                phrases.setdefault(category, set()).add(tuple(words))
        if len(phrases) > _MAX_CATEGORIES:
            raise LaminerError(
                f"The phrase lists have {len(phrases):,} labels, and a lexicon takes at most "
                f"{_MAX_CATEGORIES}. Give kinds of phrase as labels, not their ids."
            )
        return cls({category: sorted(phrases[category]) for category in sorted(phrases)}, partial)

    def recut(self, rule: TokenRule) -> Self:
        """For a finer rule. Words that an older one split stay split."""
        entries = ((" ".join(words), name) for name, own in self.phrases.items() for words in own)
        return self.build(entries, rule, self.partial)

    @property
    def width(self) -> int:
        return 4 * len(self.phrases)

    def match(self, words: Sequence[str]) -> Floats:
        """[tokens, width]: for each category, 1 at the token's place in a phrase: B, I, E or S."""
        marks = np.zeros((len(words), len(self.phrases), 4), np.float32)
        taken: set[tuple[int, int]] = set()
        for match, category in sorted(self._candidates(_keys(words))):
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
        table = self._table
        for start, key in enumerate(keys):
            end = start + 1
            while (found := table.get(key)) is not None:
                for category, opens, closes in found:
                    yield (
                        _Match(not (opens and closes), start - end, start, opens, closes),
                        category,
                    )
                if end == len(keys):
                    break
                key, end = f"{key} {keys[end]}", end + 1

    @cached_property
    def _table(self) -> dict[str, tuple[tuple[int, bool, bool], ...]]:
        """Word sequences that match, and with nothing under them those that lead to one."""
        table: dict[str, tuple[tuple[int, bool, bool], ...]] = {}
        for category, phrases in enumerate(self.phrases.values()):
            for words in phrases:
                parts = [(words, True, True)]
                for n in range(max(2, -(-len(words) // 2)), len(words)) if self.partial else ():
                    parts += [(words[:n], True, False), (words[-n:], False, True)]
                for part, opens, closes in parts:
                    for n in range(1, len(part)):
                        table.setdefault(" ".join(part[:n]), ())
                    known = table.get(key := " ".join(part), ())
                    if (category, opens, closes) not in known:
                        table[key] = (*known, (category, opens, closes))
        return table


def _keys(words: Iterable[str]) -> list[str]:
    return [normal_form(word).casefold() for word in words]
