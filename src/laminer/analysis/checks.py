"""What a corpus holds, and what in it would mislead training or flatter a score."""

import inspect
import logging
import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from laminer import formats
from laminer.analysis import corpus_checks, span_checks
from laminer.documents import Document, Source
from laminer.errors import LaminerError, PathLike
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.formats.problems import UNREADABLE, Kind, Problem, Problems
from laminer.formats.reading import without_collection

logger = logging.getLogger(__name__)

Corpora = Mapping[str, Sequence[Document]]

NOTHING_ANNOTATED = Kind("no-annotations", "If it has some, name its format with --format.")


@dataclass(frozen=True)
class Counts:
    documents: int
    annotated: int
    nested: int  # entities that lie inside another
    by_label: Counter[str]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Counts":
        nested = 0
        for document in documents:
            reach = 0
            for entity in document.entities:
                nested += entity.end <= reach
                reach = max(reach, entity.end)
        labels = Counter(entity.label for document in documents for entity in document.entities)
        return cls(len(documents), sum(d.annotated for d in documents), nested, labels)

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "annotated": self.annotated,
            "entities": self.by_label.total(),
            "nested": self.nested,
            "by_label": dict(sorted(self.by_label.items())),
        }


@dataclass(frozen=True)
class CheckReport:
    """The counts of all the data and of each path, and the problems that were found."""

    total: Counts
    files: dict[str, Counts]
    problems: list[Problem]  # the gravest first

    def __str__(self) -> str:
        counts = f"{self.total.documents:,} document(s), {self.total.by_label.total():,} entities"
        lines = (f"{p.place}: {p.message}. {p.kind.remedy}".rstrip(". ") for p in self.problems)
        return ".\n".join([f"{counts}, {len(self.problems):,} problem(s)", *lines]) + "."

    def to_dict(self) -> dict[str, Any]:
        return self.total.to_dict() | {
            "files": {name: counts.to_dict() for name, counts in self.files.items()},
            "problems": [
                {
                    "kind": kind.name,
                    "level": logging.getLevelName(kind.level).lower(),
                    "file": place.path if isinstance(place, Source) else place,
                    "line": place.line if isinstance(place, Source) else None,
                    "message": message,
                    "remedy": kind.remedy or message,
                }
                for kind, place, message in self.problems
            ],
        }


@without_collection
def check(data: PathLike | Iterable[Any], **options: Any) -> CheckReport:
    """Count the entities of annotated data, and list every problem with its place and remedy.

    `data` is a path, several paths such as those of train, dev and test, or annotations in memory.
    The options are those of `read`. What cannot be read is listed among the problems, not raised.
    """
    if unknown := options.keys() - inspect.signature(formats.read).parameters.keys():
        raise LaminerError(f"check has no option {min(unknown)!r}. It takes those of laminer.read.")
    reading = ReadOptions(**options, problems=Problems(thorough=True))
    items = formats.as_items(data)
    paths = [os.fspath(item) for item in items if formats.is_path(item)]
    check_declared_paths(reading, paths)
    corpora = {path: formats.read_whole(path, reading) for path in dict.fromkeys(paths)}
    if others := [item for item in items if not formats.is_path(item)]:
        corpora["Documents"] = formats.read_annotated(others, reading)
    return check_corpora(corpora, reading.problems)


def check_corpora(corpora: Corpora, problems: Problems) -> CheckReport:
    """`problems` holds those that reading found, and gets the others."""
    annotated = _annotated(corpora)
    for name in (name for name, documents in annotated.items() if not documents):
        problems.add(NOTHING_ANNOTATED, name, "nothing in it is annotated")
    span_checks.check_alignment([d for part in annotated.values() for d in part], problems)
    _check_content(annotated, annotated, problems)
    return CheckReport(
        Counts.of([document for documents in corpora.values() for document in documents]),
        {name: Counts.of(documents) for name, documents in corpora.items()},
        _in_order(problems.kept),
    )


def _in_order(problems: list[Problem]) -> list[Problem]:
    """The gravest first. What cannot be read goes by file and line, as readers look ahead."""
    files: dict[str, int] = {}

    def order(problem: Problem) -> tuple[int, int, int]:
        kind, place, _ = problem
        if kind != UNREADABLE:
            return -kind.level, 0, 0
        path, line = (place.path, place.line) if isinstance(place, Source) else (place, sys.maxsize)
        return -kind.level, files.setdefault(path, len(files)), line

    return sorted(problems, key=order)


def announce_checks(training: Corpora, dev: Sequence[Document]) -> None:
    """The short form: counts, and a line per kind of problem.

    Spans that do not fit the tokens are left to training, which knows its own.
    """
    counts = Counts.of([document for documents in training.values() for document in documents])
    labels = ", ".join(f"{label} {count:,}" for label, count in counts.by_label.most_common(20))
    more = ", ..." * (len(counts.by_label) > 20)
    logger.info(
        f"{counts.annotated:,} annotated document(s) with {counts.by_label.total():,} entities"
        + (f": {labels}{more}." if labels else ".")
    )
    problems, annotated = Problems(), _annotated(training)
    _check_content(
        annotated, {"": [d for part in annotated.values() for d in part], "dev": dev}, problems
    )
    found = problems.counts.total()
    problems.announce()
    if found > 1:
        logger.info("`laminer check` lists each of these.")


def _annotated(corpora: Corpora) -> Corpora:
    return {name: [d for d in documents if d.annotated] for name, documents in corpora.items()}


def _check_content(corpora: Corpora, splits: Corpora, problems: Problems) -> None:
    documents = [document for part in corpora.values() for document in part]
    span_checks.check_duplicates(documents, problems)
    corpus_checks.check_labels(documents, problems)
    corpus_checks.check_label_sets(corpora, problems)
    corpus_checks.check_shared_text(splits, problems)
    corpus_checks.check_negative_examples(documents, problems)
    corpus_checks.check_unlabelled_names(documents, problems)
