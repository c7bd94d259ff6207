"""The phrase matcher. Its time grows with the text, and not with the number of phrases."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from laminer.documents import Document
from laminer.text.normalization import normal_form
from laminer.text.tokens import TokenizerSettings, split_text, token_pattern

T = TypeVar("T")

# The finest words there are, so that `Oslo` is found in `Oslo-based` whatever a model's tokens.
_WORDS = TokenizerSettings("", "", clitics=False, initials=False, links=False, repeats=False)
_ASCII_WORDS = re.compile(r"[A-Za-z0-9]+|[!-~]")  # the same words, several times faster
# Latin words between single spaces, which are in normal form already. Most phrases are such.
_PLAIN = re.compile(r"(?:[A-Za-z0-9À-ÖØ-öø-ÿ]++(?: (?=.)|\Z))++")


class PhraseTable(Generic[T]):
    """Sequences of words, each with its values: a trie whose nodes are keyed by joined words."""

    def __init__(self) -> None:
        self.values: dict[str, tuple[T, ...]] = {}  # empty for a mere prefix

    def add(self, words: Sequence[str], value: T) -> None:
        key = words[0]
        for word in words[1:]:
            self.values.setdefault(key, ())
            key = f"{key} {word}"
        known = self.values.setdefault(key, (value,))
        if value not in known:
            self.values[key] = (*known, value)

    def matches(
        self, words: Sequence[str], boundaries: Container[int] = ()
    ) -> Iterator[tuple[int, int, tuple[T, ...]]]:
        """Each `words[start:end]` that is listed and crosses no boundary, by start and end."""
        for start, key in enumerate(words):
            end = start + 1
            while (values := self.values.get(key)) is not None:
                if values:
                    yield start, end, values
                if end == len(words) or end in boundaries:
                    break
                key, end = f"{key} {words[end]}", end + 1


class PhraseMatcher(Generic[T]):
    """Finds phrases in raw text as whole words, whatever white space lies between the words.

    Unless `match_case` is set, case is ignored, but a phrase with a capital needs one in the text
    too: `US` is not `us`. Of several phrases that fit, the one spelled as in the text is chosen,
    or else the first.
    """

    def __init__(self, entries: Iterable[tuple[str, T]], *, match_case: bool = False) -> None:
        self._match_case = match_case
        self._table: PhraseTable[tuple[str, T]] = PhraseTable()
        for phrase, value in entries:
            if _PLAIN.fullmatch(phrase):
                self._table.add(phrase.casefold().split(" "), (phrase, value))
            elif words := list(map(normal_form, _word_pattern(phrase).findall(phrase))):
                self._table.add(list(map(str.casefold, words)), (" ".join(words), value))

    def find(self, document: Document) -> list[tuple[int, int, T]]:
        """From the left, each longest match. None leaves a paragraph or a given sentence."""
        tokens = split_text(document.text, _WORDS)
        given = [sentence[0][0] for sentence in document.sentences or () if sentence]
        boundaries = {*tokens.block_starts.tolist(), *tokens.starts.searchsorted(given).tolist()}
        chosen: list[tuple[int, int, T]] = []
        for match in self._matches(tokens.words, boundaries):
            if chosen and match[0] == chosen[-1][0]:
                chosen[-1] = match
            elif not chosen or match[0] >= chosen[-1][1]:
                chosen.append(match)
        return [(tokens.starts.item(a), tokens.ends.item(b - 1), value) for a, b, value in chosen]

    def find_all(self, text: str) -> Iterator[tuple[int, int, T]]:
        """Every match, including those that overlap or span a blank line."""
        words = list(_word_pattern(text).finditer(text))
        for first, stop, value in self._matches([word[0] for word in words], ()):
            yield words[first].start(), words[stop - 1].end(), value

    def _matches(
        self, words: list[str], boundaries: Container[int]
    ) -> Iterator[tuple[int, int, T]]:
        words = list(map(normal_form, words))
        for first, stop, listed in self._table.matches(list(map(str.casefold, words)), boundaries):
            written = " ".join(words[first:stop])
            fitting = [value for spelling, value in listed if spelling == written]
            if not fitting and not self._match_case:
                fitting = [v for s, v in listed if s.islower() or not written.islower()]
            if fitting:
                yield first, stop, fitting[0]


def _word_pattern(text: str) -> Any:
    return _ASCII_WORDS if text.isascii() else token_pattern(_WORDS)
