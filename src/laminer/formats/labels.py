"""Labels on the way in: renamed, dropped, and declared to be the only ones that were looked for."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats.options import ReadOptions

logger = logging.getLogger(__name__)


def _names(labels: Collection[str]) -> frozenset[str]:
    return frozenset([labels] if isinstance(labels, str) else labels)


def _covers(declared: PathLike, path: PathLike) -> bool:
    return Path(path).resolve().is_relative_to(Path(declared).resolve())


def check_declared_paths(options: ReadOptions, paths: Iterable[PathLike]) -> None:
    """A declaration for a mistyped name would otherwise be ignored."""
    paths = list(paths)
    for named in options.annotates if isinstance(options.annotates, Mapping) else ():
        if named is not None and not (
            Path(named).exists() and any(_covers(named, p) or _covers(p, named) for p in paths)
        ):
            raise LaminerError(
                f"Labels are declared for {named}, which is not among the files to read. "
                "Write its path as you gave it."
            )


class Relabelling:
    """Applies the options to one document after another, and counts what they change."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._rename, self._drop = options.rename or {}, _names(options.drop)
        self._seen: Counter[str] = Counter()
        self._skipped = 0

    def declared_for(self, path: PathLike | None) -> frozenset[str] | None:
        """The declaration of the file itself, or else of the nearest folder, or else of all."""
        given = self._options.annotates
        if not isinstance(given, Mapping):
            return None if given is None else _names(given)
        fitting = [named for named in given if named is not None and path and _covers(named, path)]
        nearest = max(fitting, key=lambda named: len(Path(named).resolve().parts), default=None)
        return _names(given[nearest]) if nearest in given else None

    def _new(self, label: str) -> str:
        if label in self._rename or label not in self._rename.values():
            return self._rename.get(label, self._rename.get("*", label))
        return label

    def outcome(self, label: str) -> str | None:
        """What becomes of a label: its new name, or None if it is dropped."""
        return None if self._drop & {label, self._new(label)} else self._new(label)

    def __call__(self, document: Document, declared: frozenset[str] | None) -> Document:
        if self._options.skip_empty and document.annotated and not document.entities:
            self._skipped += 1
            return replace(document, annotated=False)
        if not (self._rename or self._drop or declared is not None):
            return document
        self._seen.update(entity.label for entity in document.entities)
        entities = tuple(
            replace(entity, label=self._new(entity.label))
            for entity in document.entities
            if self.outcome(entity.label) is not None
        )
        known = [frozenset(map(self._new, s)) for s in (document.labels, declared) if s is not None]
        labels = frozenset.intersection(*known) if known else None
        return replace(document, entities=entities, labels=labels)

    def announce(self, name: object) -> None:
        changes = []
        for label, count in sorted(self._seen.items()):
            if self.outcome(label) is None:
                changes.append(f"{count:,} {label} dropped")
            elif self._new(label) != label:
                changes.append(f"{count:,} {label} renamed to {self._new(label)}")
        if self._skipped:
            changes.append(f"{self._skipped:,} text(s) without entities taken as not annotated")
        if changes:
            logger.info(f"{name}: {', '.join(changes)}.")
        # Another file may have the label, so only a difference in case is sure to be a typo.
        spelled = {label.casefold(): label for label in self._seen}
        given = self._options.annotates or ()
        declared = given.values() if isinstance(given, Mapping) else [given]
        for label in sorted(self._drop.union(self._rename, *map(_names, declared))):
            near = spelled.get(label.casefold())
            if near and label not in self._seen and self._new(near) != label:
                logger.warning(f"{name} has no label {label}. It has {near}; check the spelling.")
