"""Entities that come from matching and not from the network: listed phrases, and repeated names."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from laminer.documents import Document, Entity
from laminer.features.vocabulary import normal_form
from laminer.text.tokens import TokenRule, split_text

T = TypeVar("T")

# The finest words there are, so that `Oslo` is found in `Oslo-based` whatever the model's tokens.
_WORDS = TokenRule("", "", clitics=False, initials=False, links=False, repeats=False)


class _Matcher(Generic[T]):
    """Finds whole words. Case is ignored, but a phrase with a capital needs one in the text too:
    `US` is not `us`.
    """

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self.values: dict[tuple[str, ...], dict[str, T]] = {}  # by key, then by spelling
        for phrase, value in entries:
            words = [normal_form(word) for word in split_text(phrase, _WORDS).words]
            key = tuple(word.casefold() for word in words)
            for length in range(1, len(key)):
                self.values.setdefault(key[:length], {})
            self.values.setdefault(key, {}).setdefault("".join(words), value)

    def find(self, document: Document) -> Iterator[tuple[int, int, T]]:
        """From the left, each longest match. None leaves a paragraph or given sentence."""
        tokens = split_text(document.text, _WORDS)
        words = [normal_form(word) for word in tokens.words]
        keys, blocks = [word.casefold() for word in words], set(tokens.block_starts.tolist())
        given = [sentence[0][0] for sentence in document.sentences or () if sentence]
        blocks.update(tokens.starts.searchsorted(given).tolist())
        first = 0
        while first < len(keys):
            found, stop = None, first + 1
            while (spellings := self.values.get(tuple(keys[first:stop]))) is not None:
                written = "".join(words[first:stop])
                fitting = (v for s, v in spellings.items() if s.islower() or not written.islower())
                for value in [spellings[written]] if written in spellings else fitting:
                    found = stop, value
                    break
                if stop == len(keys) or stop in blocks:
                    break
                stop += 1
            if found:
                yield tokens.starts.item(first), tokens.ends.item(found[0] - 1), found[1]
            first = found[0] if found else first + 1


class PhraseRules:
    """Phrases that must get a label. They replace what the network found there, except an entity
    that is longer and holds them whole.
    """

    def __init__(self, phrases: Sequence[tuple[str, str]]) -> None:
        self._matcher = _Matcher(phrases)

    def apply(self, document: Document, entities: Sequence[Entity]) -> list[Entity]:
        text, matches = document.text, self._matcher.find(document)
        listed = [Entity(a, b, label, text=text[a:b], score=1.0) for a, b, label in matches]
        ends = [entity.end for entity in listed]

        def gives_way(entity: Entity) -> bool:
            for index in range(bisect_left(ends, entity.start + 1), len(listed)):
                start, end = listed[index].start, listed[index].end
                if start >= entity.end:
                    break
                if start < entity.start or end > entity.end or end - start == len(entity.text):
                    return True
            return False

        return [*listed, *(entity for entity in entities if not gives_way(entity))]


def with_all_mentions(document: Document, entities: Sequence[Entity]) -> list[Entity]:
    """Adds each name's other occurrences, with the label and score of its surest one.

    None is added that is in an entity, or partly in one.
    """
    surest_first = sorted(entities, key=lambda entity: -(entity.score or 0))
    matches = _Matcher((entity.text, entity) for entity in surest_first).find(document)
    spans = {(entity.start, entity.end) for entity in entities}
    inside = {offset for start, end in spans for offset in range(start + 1, end)}
    added = (
        Entity(start, end, entity.label, score=entity.score)
        for start, end, entity in matches
        if (start, end) not in spans and inside.isdisjoint((start, end))
    )
    return [*entities, *added]
