"""A user's regular expressions as a recognizer."""

import math
from collections.abc import Iterable, Iterator, Mapping

import regex

from laminer.documents import Document, Entity
from laminer.errors import LaminerError, shorten
from laminer.tagging.recognizers import Recognizer

# One pattern's time on one text: this much, and as much again for each million characters.
TIME_LIMIT_SECONDS = 2.0
# Compiling writes out counted repeats, and no time limit applies to it.
_MAX_REPEATS = 100_000


class PatternRecognizer(Recognizer):
    """Gives each match its label, with a score of 1. Of two that overlap, the one that starts
    first is kept, then the longer, then that of the earlier pattern.
    """

    is_rule = True

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self.labels = tuple(sorted(set(patterns.values())))
        self._patterns = [(compile_pattern(source), label) for source, label in patterns.items()]

    def recognize(self, documents: Iterable[Document], min_score: float) -> Iterator[list[Entity]]:
        for document in documents:
            entities: list[Entity] = []
            for start, end, label in sorted(self._matches(document), key=lambda m: (m[0], -m[1])):
                if start < end and (not entities or start >= entities[-1].end):
                    text = document.text[start:end]
                    entities.append(Entity(start, end, label, text=text, score=1.0))
            yield entities

    def _matches(self, document: Document) -> Iterator[tuple[int, int, str]]:
        seconds = TIME_LIMIT_SECONDS * (1 + len(document.text) / 1e6)
        for pattern, label in self._patterns:
            try:
                spans = [match.span() for match in pattern.finditer(document.text, timeout=seconds)]
            except (TimeoutError, MemoryError):
                # The text is not quoted, as it may be one that is being anonymised.
                place = f"{document.source}: the" if document.source else "The"
                raise LaminerError(
                    f"{place} pattern {shorten(pattern.pattern)} took more than {seconds:.0f} "
                    "seconds on one text. Rewrite it without a repeat inside a repeat, such as "
                    "(a+)+, or alternatives that match the same text."
                ) from None
            yield from ((start, end, label) for start, end in spans)


def compile_pattern(source: str) -> regex.Pattern[str]:
    of_groups = [int(count) or 1 for count in regex.findall(r"\)\{(\d{1,18})", source)]
    of_others = [int(count) or 1 for count in regex.findall(r"(?<!\))\{(\d{1,18})", source)]
    if math.prod(of_groups) * max(of_others, default=1) > _MAX_REPEATS:
        raise LaminerError(
            f"The pattern {shorten(source)} repeats too often. Use + in place of a large count."
        )
    try:
        return regex.compile(source)
    except (regex.error, ValueError, OverflowError, RecursionError) as error:
        raise LaminerError(
            f"The pattern {shorten(source)} is not a regular expression: {error}. Put a backslash "
            "before a sign that stands for itself."
        ) from None
