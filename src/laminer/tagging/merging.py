"""The merge policy: from each recognizer's predictions to a document's entities."""

from collections.abc import Sequence

from laminer.documents import Document, Entity
from laminer.tagging.options import TagOptions
from laminer.tagging.recognizers import Recognizer
from laminer.text.overlaps import giving_way, not_outscored, score_of
from laminer.text.phrases import PhraseMatcher

_LIKELY = 0.5  # spans that score higher cannot contradict each other


class MergePolicy:
    """The steps, in order:

    1. Where two models' predictions overlap, the one with the higher score is kept; in a tie, that
       of the later recognizer. A fine-tuned network never saw the older one's kind of text and
       takes many of its names for its own labels, so neither can simply come first.
    2. Predictions below `min_score` are dropped.
    3. Each rule's matches replace what they overlap, except a longer entity that holds them whole.
    4. `all_mentions` adds the other occurrences of each name, and `labels` filters the result.
    """

    def __init__(self, recognizers: Sequence[Recognizer], options: TagOptions) -> None:
        self._options = options
        is_rule = [getattr(recognizer, "is_rule", False) for recognizer in recognizers]
        self._rules = [index for index, rule in enumerate(is_rule) if rule]
        self._models = [index for index, rule in enumerate(is_rule) if not rule]
        # What to ask the recognizers for. Which model wins must not depend on a filter.
        self.min_score = min(options.min_score, _LIKELY if len(self._models) > 1 else 1)

    def merge(self, document: Document, predictions: Sequence[Sequence[Entity]]) -> list[Entity]:
        """`predictions` holds the entities that each recognizer found in the document."""
        entities: list[Entity] = []
        for index in self._models:
            entities = self._by_score(entities, predictions[index])
        entities = self._passing(entities)
        for index in self._rules:
            matches = self._passing(predictions[index])
            entities = [*matches, *giving_way(entities, matches)]
        if self._options.all_mentions:
            entities += other_mentions(document, entities)
        if (labels := self._options.labels) is not None:
            entities = [entity for entity in entities if entity.label in labels]
        return entities

    def _passing(self, entities: Sequence[Entity]) -> list[Entity]:
        least = self._options.min_score
        return [e for e in entities if score_of(e) >= least] if least else list(entities)

    def _by_score(self, held: Sequence[Entity], new: Sequence[Entity]) -> list[Entity]:
        if not held:
            return list(new)

        def rivals(entities: Sequence[Entity]) -> list[Entity]:
            """A low-scoring candidate displaces nothing."""
            return [e for e in entities if not self.min_score or score_of(e) >= _LIKELY]

        held = not_outscored(held, rivals(new))
        return [*held, *not_outscored(new, rivals(held))]


def other_mentions(document: Document, entities: Sequence[Entity]) -> list[Entity]:
    """Each name's other occurrences, with the label and score of its highest-scoring one."""
    best: dict[str, Entity] = {}
    for entity in sorted(entities, key=score_of, reverse=True):
        best.setdefault(document.text[entity.start : entity.end], entity)
    matches = PhraseMatcher(best.items()).find(document)
    return giving_way((Entity(a, b, e.label, score=e.score) for a, b, e in matches), entities)
