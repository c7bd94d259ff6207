"""Other occurrences of values that were found: one that stays visible gives away the rest."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from laminer.privacy.names import ORDINARY_WORDS, TITLES, WORD, folded, is_full, name_parts

Found = tuple[int, int, str]  # start, end, label

_RUN = re.compile(r"([^\W\d_]+|\d+)")
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)
_SHORT_TEXT = 500
_LONGEST_VALUE = 300  # longer ones are keys and URLs, which their patterns find every time
# A value with one of these labels says little out of its context.
_VAGUE = {"DATE", "AGE", "JOB", "GROUP", "LOCATION", "ORG", "LITERAL"}


def lower_case(text: str) -> str:
    """With the same offsets. İ is the one letter whose lower case is longer."""
    return text.replace("İ", "i").lower()


def may_recur(value: str, text: str) -> bool:
    """A shortcut for short texts, in which most values occur once and need no index."""
    if len(text) > _SHORT_TEXT or not text.isascii() or "'" in value:
        return True
    return max(map(text.lower().count, _RUN.findall(value.lower())), default=0) > 1


class Mentions:
    """Values, indexed by their first word, so that a search does not slow down as they grow."""

    def __init__(self) -> None:
        self._lengths: dict[str, set[int]] = {}
        # By lower case: the label, and whether the value counts in lower case too.
        self._values: dict[str, tuple[str, bool]] = {}
        self._handles: dict[str, str] = {}  # these count next to digits too: mvoss84

    def add(self, value: str, label: str) -> None:
        """A value of the text that will be searched. A name is also looked for by its parts."""
        self._add(value, label)
        if label != "PERSON":
            return
        for word in WORD.findall(value):
            if len(word) > 2 and word.lower() not in TITLES:
                self._add(word, label)
                if (plain := folded(word)) not in ORDINARY_WORDS:
                    self._add_handle(plain, label)
        if is_full(parts := name_parts(value)):
            first, last = parts[0], parts[-1]
            for handle in (first + last, last + first):
                self._add_handle(handle, "USERNAME")
            if len(last) > 3 and last not in ORDINARY_WORDS:  # "flower" is not Fay Lower
                self._add_handle(first[0] + last, "USERNAME")

    def add_if_distinctive(self, value: str, label: str) -> None:
        """A value of another text, which counts only if it can hardly mean anything else."""
        if label == "PERSON":
            if is_full(name_parts(value)):
                self._add(value, label)
        elif label not in _VAGUE and len(value) >= 6 and not value.isalpha():
            self._add(value, label)

    def _add(self, value: str, label: str) -> None:
        if len(value) > _LONGEST_VALUE:
            return
        if not (core := _CORE.search(value)) or not (
            first := _RUN.match(lower := lower_case(core[0]))
        ):
            return
        is_word = lower.isalpha() and (
            label != "PERSON" or lower in ORDINARY_WORDS or len(lower) < 3
        )
        counts_in_lower_case = not is_word or core[0] == lower
        self._lengths.setdefault(first[0], set()).add(len(lower))
        if counts_in_lower_case or lower not in self._values:
            self._values[lower] = label, counts_in_lower_case

    def _add_handle(self, handle: str, label: str) -> None:
        self._lengths.setdefault(handle, set())
        self._handles.setdefault(handle, label)

    def find(self, text: str, taken: bytearray, other: "Mentions") -> Iterator[Found]:
        """Its own values and the other's, where they start at an offset that is not `taken`."""
        indexes = [index for index in (self, other) if index._lengths]
        pieces = _RUN.split(lower := lower_case(text)) if indexes else []
        words, offsets = pieces[1::2], list(accumulate(map(len, pieces)))
        for index in indexes:
            lengths = index._lengths
            for number in [n for n, word in enumerate(words) if word in lengths]:
                start, word = offsets[2 * number], words[number]
                if taken[start]:
                    continue
                if word in index._handles:
                    yield start, start + len(word), index._handles[word]
                for length in () if text[start - 1 : start].isalnum() else lengths[word]:
                    if not text[(end := start + length) : end + 1].isalnum():
                        label, in_lower_case = index._values.get(lower[start:end], ("", False))
                        if label and (in_lower_case or not text[start:end].islower()):
                            yield start, min(end, len(text)), label


def names_inside(text: str, spans: Iterable[tuple[int, int]], names: set[str]) -> Iterator[Found]:
    """In an address or a handle, words run together: thevossfamily.example."""
    parts = {part for name in names for part in name_parts(name) if len(part) > 2}
    lengths = {len(part) for part in parts if 3 < len(part) < 30}
    for start, end in spans:
        address = lower_case(text[start:end])
        for run in _RUN.finditer(address):
            word = run[0]
            inner = (word[at : at + length] for length in lengths for at in range(len(word)))
            if word in parts or any(len(piece) > 3 and piece in parts for piece in inner):
                yield start + run.start(), start + run.end(), "USERNAME"
