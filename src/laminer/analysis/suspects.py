"""Likely mistakes in gold labels, from a model's probabilities for documents it has not seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from laminer.analysis.mistakes import (
    CORRECT,
    MISSED,
    SPURIOUS,
    WRONG_TYPE,
    Outcome,
    outcomes,
    place_in,
)
from laminer.analysis.scores import scored_entities
from laminer.documents import Document, Entity, Source
from laminer.formats import entity_to_json
from laminer.text.alignment import trimmed_span

_KINDS = {MISSED: "not an entity", SPURIOUS: "unlabelled", WRONG_TYPE: "wrong type"}
# A model overlooks an odd name much more often than a person labels what is no name.
_DOUBT_OF_MISSES = 0.8
CONTEXT_CHARACTERS = 40


@dataclass(frozen=True)
class Suspect:
    """`labelled` is the entity in the data and `suggested` the model's; either may be None.

    `score`, from 0 to 1, is by how much the model prefers its own reading.
    """

    kind: str  # unlabelled, wrong type, wrong boundary, or not an entity
    document: Document
    labelled: Entity | None
    suggested: Entity | None
    score: float

    @property
    def span(self) -> tuple[int, int]:
        both = [entity for entity in (self.labelled, self.suggested) if entity]
        return min(entity.start for entity in both), max(entity.end for entity in both)

    @property
    def place(self) -> Source | str:
        return place_in(self.document, self.labelled, self.span[0])

    @property
    def context(self) -> str:
        start, end = self.span
        around = self.document.text[max(start - CONTEXT_CHARACTERS, 0) : end + CONTEXT_CHARACTERS]
        return " ".join(around.split())

    def to_dict(self) -> dict[str, Any]:
        def fields(entity: Entity | None) -> dict[str, Any] | None:
            return entity_to_json(entity, score=False) if entity else None

        place = self.place
        return {
            "kind": self.kind,
            "score": self.score,
            "file": place.path if isinstance(place, Source) else None,
            "line": place.line if isinstance(place, Source) else None,
            "id": self.document.id,
            "labelled": fields(self.labelled),
            "suggested": fields(self.suggested),
            "context": self.context,
        }


def suspects(gold: Document, candidates: Document) -> Iterator[Suspect]:
    """`candidates` holds all spans of any probability worth the name, with their scores."""
    chances = {k: e.score or 0 for k, e in scored_entities(gold, candidates.entities).items()}
    covered = [0.0] * len(gold.text)  # the probability that each character is in an entity
    for (start, end, _), chance in chances.items():
        covered[start:end] = [total + chance for total in covered[start:end]]
    likely = tuple(entity for entity in candidates.entities if (entity.score or 0) > 0.5)

    def preference(outcome: Outcome) -> float:
        if outcome.gold is None:
            return outcome.entity.score or 0
        start, end = trimmed_span(outcome.gold)
        own = chances.get((start, end, outcome.gold.label), 0)
        if outcome.predicted is not None:
            return (outcome.predicted.score or 0) - own
        return _DOUBT_OF_MISSES * (1 - max(covered[start:end], default=0)) - own

    for outcome in outcomes([gold], [Document(gold.text, likely)]):
        if outcome.kind != CORRECT and (score := round(preference(outcome), 6)) > 0:
            kind = _KINDS.get(outcome.kind, outcome.kind)
            yield Suspect(kind, gold, outcome.gold, outcome.predicted, score)
