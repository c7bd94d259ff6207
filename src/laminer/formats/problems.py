"""The account of all that was doubtful, repaired or left out in the user's data."""

import copy
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from laminer.documents import Source
from laminer.errors import LaminerError

logger = logging.getLogger(__name__)


class Kind(NamedTuple):
    name: str  # stable, for programs that read `check --json`
    remedy: str
    level: int = logging.WARNING


class Problem(NamedTuple):
    kind: Kind
    place: Source | str
    message: str


UNREADABLE = Kind("unreadable", "", logging.ERROR)
SKIPPED_FILE = Kind("skipped-file", "Name such a file itself to have it read.", logging.INFO)
NO_TEXT = Kind("no-text", "It is read as an empty text.")
NOT_ANNOTATED = Kind("not-annotated", "Training and scoring leave it out. Annotate it to use it.")
PERHAPS_EMPTY = Kind(
    "perhaps-not-annotated",
    "It is taken to have none. If nobody has looked at such texts yet, add --skip-empty.",
)
UNUSABLE = Kind("unusable-span", "It is left out. Give it a label and some text.")
OTHER_LAYER = Kind("other-layer", "To read that one instead, name it with --layer.")
NOT_ENTITIES = Kind("not-an-entity", "Only entities are read.", logging.INFO)


class Problems:
    """Counts problems by kind. A thorough account keeps each one, and reads on after an error."""

    def __init__(self, *, thorough: bool = False) -> None:
        self.thorough = thorough
        self.kept: list[Problem] = []
        self.counts: Counter[Kind] = Counter()
        self._ignored: Kind | None = None

    def without(self, kind: Kind) -> "Problems":
        """A view that adds to this account all but one kind."""
        view = copy.copy(self)
        view._ignored = kind
        return view

    def add(self, kind: Kind, place: Source | str, message: str) -> None:
        if kind is self._ignored:
            return
        self.counts[kind] += 1
        if self.thorough or self.counts[kind] == 1:
            self.kept.append(Problem(kind, place, message))

    def fail(self, place: Source | str, error: LaminerError) -> None:
        if not self.thorough:
            raise error
        self.add(UNREADABLE, place, str(error).removeprefix(f"{place}: "))

    @contextmanager
    def reading(self, place: Source | str) -> Iterator[None]:
        try:
            yield
        except LaminerError as error:
            self.fail(place, error)

    def announce(self, *only: Kind) -> None:
        """Log the first problem of each kind with their number, and start afresh."""
        if self.thorough:
            return
        for kind, place, message in self.kept:
            if not only or kind in only:
                count = f" ({self.counts[kind]:,} like this)" if self.counts[kind] > 1 else ""
                logger.log(kind.level, f"{place}: {message}{count}. {kind.remedy}")
        self.kept.clear()
        self.counts.clear()
