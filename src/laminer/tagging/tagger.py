"""A loaded model, as a program uses it."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.tagging.explanation import Explainer, Explanation
from laminer.tagging.finder import Finder, Finding
from laminer.tagging.mentions import PhraseRules, with_all_mentions


class Tagger:
    """A loaded model; get one from `laminer.load` or `laminer.train`. Threads may share it."""

    def __init__(
        self,
        finder: Finder,
        earlier: Sequence[tuple[Finder, Sequence[str], Explainer]] = (),
        explainer: Explainer | None = None,
    ) -> None:
        """`earlier` are the models that this one went on from, each with the labels left to it."""
        self._finder, self._earlier, self._explainer = finder, earlier, explainer

    @property
    def labels(self) -> tuple[str, ...]:
        kept = (label for _, labels, _ in self._earlier for label in labels)
        return tuple(sorted({*self._finder.labels, *kept}))

    def tag(
        self,
        text: str | Document,
        *,
        min_score: float = 0,
        all_mentions: bool = False,
        phrases: Mapping[str, str] | None = None,
    ) -> Document:
        """Find the entities of a text. A Document keeps all it has, except its entities.

        With `min_score` the result is every span of at least that probability, so below 0.5 it
        has near misses too, which may overlap. `all_mentions` adds every other occurrence of a
        name that was found. `phrases` maps phrases to the labels that they must get.
        """
        (document,) = self.tag_many(
            [text], min_score=min_score, all_mentions=all_mentions, phrases=phrases
        )
        return document

    def tag_many(
        self,
        texts: Iterable[str | Document],
        *,
        min_score: float = 0,
        all_mentions: bool = False,
        phrases: Mapping[str, str] | PhraseRules | None = None,
    ) -> Iterator[Document]:
        """Tag texts in order as `tag` does, reading ahead by about 16,000 words for each thread."""
        if isinstance(texts, str | Document):
            raise LaminerError("tag_many takes several texts. For one, call tag.")
        if not 0 <= min_score <= 1:
            raise LaminerError(f"min_score is a probability from 0 to 1, not {min_score}.")
        rules = phrases or None
        if isinstance(rules, Mapping):
            rules = _rules(tuple(rules.items()))

        def finished(document: Document, entities: Sequence[Entity]) -> Document:
            if min_score > deciding_score:
                entities = [entity for entity in entities if (entity.score or 0) >= min_score]
            if rules is not None:
                entities = rules.apply(document, entities)
            if all_mentions:
                entities = with_all_mentions(document, entities)
            return dataclasses.replace(
                document, entities=tuple(entities), annotated=True, labels=None
            )

        # Which network's entity stands should not depend on a filter.
        deciding_score = min(min_score, 0.5) if self._earlier else min_score
        found = self._finder.find(texts, deciding_score)
        for finder, labels, _ in self._earlier:
            found = _with_earlier(found, finder, labels, deciding_score)
        return (finished(*finding) for finding in found)

    def explain(self, text: str | Document) -> Explanation:
        """The entities of one text, each with what the network weighed in finding it."""
        if self._explainer is None:
            raise LaminerError("Only a saved model can explain its results.")
        document = self.tag(text)
        explanation = self._explainer(document)
        evidence, explained = list(explanation.evidence), set(self._finder.labels)
        for _, labels, explainer in self._earlier:
            own = explainer(document).evidence if explainer.notes else [{} for _ in evidence]
            for index, entity in enumerate(document.entities):
                if entity.label in labels and entity.label not in explained:
                    evidence[index] = own[index]
            explained.update(labels)
        return dataclasses.replace(explanation, evidence=tuple(evidence))


_rules = lru_cache(maxsize=1)(PhraseRules)  # calls of `tag` tend to repeat one list


def _with_earlier(
    found: Iterator[Finding], finder: Finder, labels: Sequence[str], min_score: float
) -> Iterator[Finding]:
    """Both networks' entities. The later one never saw text like the earlier one's, and takes many
    of its names for its own labels; so where they overlap, the surer entity stands.
    """
    waiting: deque[Sequence[Entity]] = deque()

    def documents() -> Iterator[Document]:
        for document, entities in found:
            waiting.append(entities)
            yield document

    for document, entities in finder.find(documents(), min_score):
        earlier = [entity for entity in entities if entity.label in labels]
        later = _unless_outscored(waiting.popleft(), earlier, min_score)
        yield document, [*later, *_unless_outscored(earlier, later, min_score)]


def _unless_outscored(
    entities: Sequence[Entity], rivals: Sequence[Entity], min_score: float
) -> list[Entity]:
    best: dict[int, float] = {}  # by offset
    for rival in sorted(rivals, key=lambda rival: rival.score or 0):
        if not min_score or (rival.score or 0) >= 0.5:  # a near miss puts nothing aside
            best |= dict.fromkeys(range(rival.start, rival.end), rival.score or 0)
    return [
        entity
        for entity in entities
        if all(best.get(at, -1) < (entity.score or 0) for at in range(entity.start, entity.end))
    ]
