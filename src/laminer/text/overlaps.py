"""Every rule for spans that overlap. A span is anything with a start and an exclusive end."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from laminer.documents import Entity
from laminer.text.schemes import Chunk


class Extent(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


S = TypeVar("S", bound=Extent)


def overlap(a: Extent, b: Extent) -> bool:
    return a.start < b.end and b.start < a.end


def nest(spans: Iterable[S]) -> Iterator[tuple[S, int, S | None]]:
    """Each span, outer ones first, with its depth and the span that it crosses, if any.

    A span crosses another if it starts inside it and ends beyond it. It then encloses nothing.
    Of equal spans, the first encloses the others.
    """
    enclosing: list[S] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        while enclosing and enclosing[-1].end <= span.start:
            enclosing.pop()
        if enclosing and span.end > enclosing[-1].end:
            yield span, len(enclosing), enclosing[-1]
        else:
            yield span, len(enclosing), None
            enclosing.append(span)


def assign_layers(chunks: Iterable[Chunk]) -> tuple[list[list[Chunk]], list[Chunk]]:
    """The distinct chunks by depth of nesting, outermost first, and those that cross another."""
    layers: dict[int, list[Chunk]] = {}
    crossing: list[Chunk] = []
    for chunk, depth, crossed in nest(sorted(set(chunks))):
        (crossing if crossed else layers.setdefault(depth, [])).append(chunk)
    return list(layers.values()), crossing


def properly_nested(entities: Iterable[Entity]) -> list[Entity]:
    """Of two entities that cross, or have the same span and label, the first is kept."""
    kept: dict[tuple[int, int, str], Entity] = {}
    for entity, _, crossed in nest(entities):
        if crossed is None:
            kept.setdefault((entity.start, entity.end, entity.label), entity)
    return list(kept.values())


def distinct(entities: Iterable[Entity]) -> list[Entity]:
    """Of entities with the same span and label, the highest-scoring is kept."""
    return list({(e.start, e.end, e.label): e for e in sorted(entities, key=score_of)}.values())


def reconciled(entities: list[Entity], min_score: float, n_layers: int) -> list[Entity]:
    """What one CRF decoded, layer by layer, as a document's entities."""
    if 0 < min_score < 0.5:  # low-scoring candidates may overlap in any way
        return distinct(entities)
    return properly_nested(entities) if min_score or n_layers > 1 else entities


def not_outscored(entities: Iterable[Entity], rivals: Iterable[Entity]) -> list[Entity]:
    """The entities that score higher than every rival which overlaps them."""
    best: dict[int, float] = {}  # by offset
    for rival in sorted(rivals, key=score_of):
        best |= dict.fromkeys(range(rival.start, rival.end), score_of(rival))
    return [
        entity
        for entity in entities
        if max(best.get(at, -1) for at in range(entity.start, entity.end)) < score_of(entity)
    ]


def giving_way(spans: Iterable[S], fixed: Sequence[Extent]) -> list[S]:
    """The spans that overlap no fixed span, except shorter ones which they hold whole."""
    taken = {(span.start, span.end) for span in fixed}
    inside = {offset for start, end in taken for offset in range(start + 1, end)}
    return [
        span
        for span in spans
        if (span.start, span.end) not in taken and inside.isdisjoint((span.start, span.end))
    ]


def score_of(entity: Entity) -> float:
    """An entity without a score is certain."""
    return 1.0 if entity.score is None else entity.score
