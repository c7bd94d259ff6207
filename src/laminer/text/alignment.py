"""From spans of characters to chunks of tokens, and from overlapping chunks to layers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from laminer.documents import Entity, Span
from laminer.text.schemes import Chunk
from laminer.text.tokens import Tokens


def trimmed_span(entity: Entity) -> Span:
    """An entity's offsets without the white space that a sloppy selection leaves at its edges."""
    if entity.text.isspace():
        return entity.start, entity.end
    start = entity.end - len(entity.text.lstrip())
    return start, start + len(entity.text.strip())


def covered_tokens(entities: Sequence[Entity], tokens: Tokens) -> list[tuple[Chunk, bool]]:
    """The tokens that each entity touches, and whether it consists of exactly those."""
    spans = [trimmed_span(entity) for entity in entities]
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    firsts = np.searchsorted(tokens.ends, starts, side="right").tolist()
    stops = np.searchsorted(tokens.starts, ends).tolist()
    covered = []
    for entity, span, first, stop in zip(entities, spans, firsts, stops, strict=True):
        # A given token may itself begin or end with white space.
        exact = first < stop and (tokens.starts[first], tokens.ends[stop - 1]) in (
            span,
            (entity.start, entity.end),
        )
        covered.append((Chunk(first, stop, entity.label), bool(exact)))
    return covered


def crosses_block(chunk: Chunk, tokens: Tokens) -> bool:
    """Whether a chunk runs over the end of a given sentence or of a paragraph."""
    first, last = tokens.block_starts.searchsorted([chunk.start, chunk.end - 1], side="right")
    return bool(first != last)


def assign_layers(chunks: Iterable[Chunk]) -> tuple[list[list[Chunk]], list[Chunk]]:
    """Sort chunks into layers by depth of nesting, outermost first.

    Also returns those that fit no layer, as they start inside another chunk and end beyond it.
    """
    layers: list[list[Chunk]] = []
    crossing = []
    enclosing: list[Chunk] = []
    for chunk in sorted(set(chunks), key=lambda chunk: (chunk.start, -chunk.end, chunk.label)):
        while enclosing and enclosing[-1].end <= chunk.start:
            enclosing.pop()
        if enclosing and chunk.end > enclosing[-1].end:
            crossing.append(chunk)
            continue
        if len(layers) == len(enclosing):
            layers.append([])
        layers[len(enclosing)].append(chunk)
        enclosing.append(chunk)
    return layers, crossing


class NameFinder:
    """Finds given names as whole words, in time that does not grow with their number."""

    # A character of a script without spaces counts as a word, and so does a sign.
    _WORD = r"[^\W\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+|\S"

    def __init__(self, names: Iterable[str]) -> None:
        self._word = re.compile(self._WORD)
        self._names = {words: name for name in names if (words := tuple(self._word.findall(name)))}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for words in self._names:
            self._lengths[words[0]].add(len(words))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and name of each occurrence, whatever white space lies within it."""
        matches = list(self._word.finditer(text))
        words = tuple(match[0] for match in matches)
        for first, word in enumerate(words):
            for length in sorted(self._lengths[word]) if word in self._lengths else ():
                stop = first + length
                if stop <= len(words) and (name := self._names.get(words[first:stop])):
                    yield matches[first].start(), matches[stop - 1].end(), name
