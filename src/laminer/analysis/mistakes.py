"""What went wrong: each mistake with its kind, and scores on the names that training lacked."""

import dataclasses
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

from laminer.analysis.scores import Report, evaluate, paired, scored_entities
from laminer.documents import Document, Entity, Source

CORRECT = "correct"
KINDS = MISSED, SPURIOUS, WRONG_TYPE, WRONG_BOUNDARY = (
    "missed",
    "spurious",
    "wrong type",
    "wrong boundary",
)


@dataclass(frozen=True)
class Outcome:
    """Each gold entity and each prediction is in exactly one outcome."""

    kind: str
    document: Document  # the gold one
    gold: Entity | None
    predicted: Entity | None

    @property
    def entity(self) -> Entity:
        entity = self.gold or self.predicted
        assert entity is not None
        return entity

    @property
    def place(self) -> Source | str:
        return place_in(self.document, self.gold, self.entity.start)


def place_in(document: Document, gold: Entity | None, offset: int) -> Source | str:
    """Where a gold file has the entity or, for want of one, the text at this offset."""
    return document.place_of(gold) if gold and gold.line else document.places_at([offset])[0]


def outcomes(gold: Iterable[Document], predicted: Iterable[Document]) -> Iterator[Outcome]:
    for truth, guess in paired(gold, predicted):
        if truth.annotated:
            found = _match(truth, *(scored_entities(truth, d.entities) for d in (truth, guess)))
            yield from sorted(found, key=lambda outcome: outcome.entity.start)


def _match(
    document: Document,
    expected: dict[tuple[int, int, str], Entity],
    found: dict[tuple[int, int, str], Entity],
) -> Iterator[Outcome]:
    """Exact matches first, then equal spans, then overlaps, preferring the same label."""
    for key in [key for key in expected if key in found]:
        yield Outcome(CORRECT, document, expected.pop(key), found.pop(key))
    by_span = {key[:2]: key for key in found}
    for key in list(expected):
        if other := by_span.pop(key[:2], None):
            yield Outcome(WRONG_TYPE, document, expected.pop(key), found.pop(other))
    covering: dict[int, list[tuple[int, int, str]]] = {}
    for other in found:
        for offset in range(*other[:2]):
            covering.setdefault(offset, []).append(other)
    for (start, end, label), entity in expected.items():
        shared = Counter(k for at in range(start, end) for k in covering.get(at, ()) if k in found)
        best = max(shared, key=lambda k: (k[2] == label, shared[k]), default=None)
        yield Outcome(
            WRONG_BOUNDARY if best else MISSED, document, entity, best and found.pop(best)
        )
    for entity in found.values():
        yield Outcome(SPURIOUS, document, None, entity)


def confusions(found: Iterable[Outcome]) -> Counter[tuple[str | None, str | None]]:
    """(gold label, predicted label) for equal spans. None stands for no entity of that span."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for outcome in found:
        gold, predicted = (e.label if e else None for e in (outcome.gold, outcome.predicted))
        is_split = outcome.kind == WRONG_BOUNDARY
        counts.update([(gold, None), (None, predicted)] if is_split else [(gold, predicted)])
    return counts


def name_key(name: str) -> int:
    """What a model keeps of each name that it was trained on."""
    return zlib.crc32("".join(name.casefold().split()).encode("utf-8", "replace"))


def name_keys(documents: Iterable[Document]) -> set[int]:
    return {name_key(entity.text) for document in documents for entity in document.entities}


def by_familiarity(
    gold: Sequence[Document], predicted: Sequence[Document], names: Container[int]
) -> tuple[Report, Report]:
    """Scores on the names that are among `names`, and on the others."""

    def only(documents: Iterable[Document], seen: bool) -> Iterator[Document]:
        for document in documents:
            kept = (e for e in document.entities if (name_key(e.text) in names) == seen)
            yield dataclasses.replace(document, entities=tuple(kept))

    seen, unseen = (evaluate(only(gold, side), only(predicted, side)) for side in (True, False))
    return seen, unseen
