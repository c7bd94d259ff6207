"""Bounded pieces of a document. Passages bound the document context, and rows the BiLSTMs."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

from laminer.features.vocabulary import clip
from laminer.text.tokens import Indices, Tokens

T = TypeVar("T")

# Tokens read beyond a cut that an entity might cross.
MARGIN = 8
MAX_SENTENCES = 256  # of a passage, where attention between them is quadratic
_MAX_WORD = 64


class Window(NamedTuple):
    """Tokens `start` to `end` are tagged here; `read_start` to `read_end` are their context."""

    read_start: int
    start: int
    end: int
    read_end: int


@dataclass(frozen=True)
class Passage:
    """Consecutive tokens of one document. Both lists of starts begin with 0."""

    words: list[str]
    spacing: Indices
    sentence_starts: list[int]
    block_starts: list[int]
    # The longer passage that a frozen language model reads for this one, and its start there.
    origin: "tuple[Passage, int] | None" = None

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        words = tokens.words
        if words and (tokens.ends - tokens.starts).max() > _MAX_WORD:
            words = [clip(word, _MAX_WORD) for word in words]
        starts = tokens.sentence_starts.tolist(), tokens.block_starts.tolist()
        return cls(words, tokens.spacing, *starts)

    def __len__(self) -> int:
        return len(self.words)

    def part(self, start: int, end: int) -> "Passage":
        return Passage(
            self.words[start:end],
            self.spacing[start:end],
            starts_within(self.sentence_starts, start, end),
            starts_within(self.block_starts, start, end),
        )

    def sentence_windows(self, limit: int) -> Iterator[Window]:
        """A window per sentence. One of more than twice `limit` tokens is cut, with margins."""
        for first, stop in pairwise([*self.sentence_starts, len(self)]):
            n_parts = 1 if stop - first <= 2 * limit else -(-(stop - first) // limit)
            cuts = [first + (stop - first) * part // n_parts for part in range(n_parts + 1)]
            for start, end in pairwise(cuts):
                yield Window(max(start - MARGIN, first), start, end, min(end + MARGIN, stop))

    def windows(self, limit: int, max_sentences: int | None = None) -> Iterator[Window]:
        """Cut into whole sentences of about `limit` tokens, and never more than twice that."""
        start, lead = 0, 0
        while start < len(self):
            reach = limit
            if max_sentences is not None:
                last = bisect_right(self.sentence_starts, start) + max_sentences - 1
                reach = min([limit, *(s - start for s in self.sentence_starts[last : last + 1])])
            end, certain = self._cut(start, reach)
            trail = 0 if certain else MARGIN
            yield Window(max(start - lead, 0), start, end, min(end + trail, len(self)))
            start, lead = end, trail

    def _cut(self, start: int, limit: int) -> tuple[int, bool]:
        """Where the window from `start` ends, and whether no entity can cross there."""
        if len(self) - start <= limit:
            return len(self), True
        block = self.block_starts[bisect_right(self.block_starts, start + limit) - 1]
        if block > start + limit // 2:
            return block, True
        following = bisect_right(self.sentence_starts, start + limit)
        end = self.sentence_starts[following - 1]
        if end <= start:
            end = (self.sentence_starts[following : following + 1] or [len(self)])[0]
        if end > start + 2 * limit:
            return start + limit, False
        return end, self.block_starts[bisect_right(self.block_starts, end) - 1] == end


def starts_within(starts: list[int], start: int, end: int) -> list[int]:
    """The starts that fall in a range, counted from its beginning, which is always one."""
    inner = starts[bisect_right(starts, start) : bisect_left(starts, end)]
    return [0, *(position - start for position in inner)]


def batched(items: Iterable[T], size: Callable[[T], int], budget: float) -> Iterator[list[T]]:
    """Consecutive items until their sizes reach the budget.

    If `items` fails, those that came before are still given before the error is raised.
    """
    batch: list[T] = []
    total = 0
    try:
        for item in items:
            batch.append(item)
            total += size(item)
            if total >= budget:
                yield batch
                batch, total = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
