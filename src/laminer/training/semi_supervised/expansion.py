"""More names of the kinds that a few rules match, found in the text itself."""

import dataclasses
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from laminer.documents import Document, Entity
from laminer.text.phrases import PhraseMatcher

_LIKELY_SCORE = 0.2
_WORD = re.compile(r"\w+")
_IN_BRACKETS = re.compile(r" ?\( ?([A-Z][\w-]{1,7}) ?[);,]")
_WORD_BEFORE = re.compile(r"(\w+)(?: - |[ -])\Z")


def expanded(
    matched: Sequence[Document],
    candidates: Sequence[Sequence[Entity]],
    alike: Mapping[str, Collection[str]],
) -> list[Document]:
    """The matches, and every occurrence of the names that these add.

    `candidates` are another model's entities under the rules' labels. `alike` has, for each label,
    the words that resemble its matches. Each is often wrong alone, so a new name needs both.
    """
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for document, own in zip(matched, candidates, strict=True):
        likely = [e for e in own if (e.score or 0) >= _LIKELY_SCORE]
        names = [e for e in likely if any(w in alike[e.label] for w in _WORD.findall(e.text))]
        for entity in _longest([*document.entities, *names]):
            name = _with_words_before(document.text, entity, alike[entity.label])
            for text in (name, *_abbreviation(document.text, entity, name)):
                votes[text][entity.label] += 1
    entries = ((name, labels.most_common(1)[0][0]) for name, labels in votes.items())
    matcher = PhraseMatcher(entries, match_case=True)
    return [
        dataclasses.replace(
            d, entities=tuple(_longest([*d.entities, *(Entity(*m) for m in matcher.find(d))]))
        )
        for d in matched
    ]


def _longest(entities: Sequence[Entity]) -> list[Entity]:
    kept: list[Entity] = []
    taken: set[int] = set()
    for entity in sorted(entities, key=lambda e: e.start - e.end):
        if taken.isdisjoint(own := range(entity.start, entity.end)):
            kept.append(entity)
            taken.update(own)
    return kept


def _with_words_before(text: str, entity: Entity, alike: Collection[str]) -> str:
    """The phrase "cancer" also matches the end of "ovarian cancer"."""
    start = entity.start
    while (before := _WORD_BEFORE.search(text, max(start - 40, 0), start)) and before[1] in alike:
        start = before.start()
    return text[start : entity.end]


def _abbreviation(text: str, entity: Entity, name: str) -> Iterator[str]:
    """The MS of "multiple sclerosis (MS)", whose last letter is among the name's."""
    if short := _IN_BRACKETS.match(text, entity.end):
        letters = re.findall(r"[a-z]", short[1].lower())
        if letters[-1] in name.lower() and not short[1][1:].islower():
            yield short[1]
