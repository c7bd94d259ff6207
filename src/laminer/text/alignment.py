"""From spans of characters to chunks of tokens."""

from collections.abc import Sequence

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
