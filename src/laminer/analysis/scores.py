"""Precision, recall and F1, per label and micro-averaged."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from laminer.documents import Document, Entity, Span
from laminer.errors import LaminerError, shorten
from laminer.formats import is_path
from laminer.formats.options import ReadOptions
from laminer.formats.records.memory import stream_documents
from laminer.text.alignment import covered_tokens, trimmed_span
from laminer.text.tokens import TokenizerSettings, tokenize


@dataclass(frozen=True)
class Score:
    """Counts of entities (or tokens), and the rates from 0 to 1 that follow from them."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def __str__(self) -> str:
        rates = f"precision {100 * self.precision:.2f}, recall {100 * self.recall:.2f}"
        return f"F1 {100 * self.f1:.2f}, {rates} ({self.gold:,} gold, {self.predicted:,} predicted)"

    def to_dict(self) -> dict[str, Any]:
        names = ("precision", "recall", "f1", "correct", "predicted", "gold")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Report(Score):
    """The score over all labels, and each label's.

    `mode` is "conlleval" or "strict", and `level` "entity" or "token". The repairs count entities
    whose tags broke their scheme: conlleval's mode scores them, and the strict one leaves them out.
    """

    by_label: Mapping[str, Score]
    mode: str
    level: str
    gold_repairs: int
    predicted_repairs: int

    def __str__(self) -> str:
        heading = f"{super().__str__()}, by {self.level} in {self.mode} mode"
        width = max(map(len, self.by_label), default=0)
        return "\n".join([heading, *(f"  {k:{width}}  {v}" for k, v in self.by_label.items())])

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "by_label": {label: score.to_dict() for label, score in self.by_label.items()},
            "mode": self.mode,
            "level": self.level,
            "gold_repairs": self.gold_repairs,
            "predicted_repairs": self.predicted_repairs,
        }


def evaluate(
    gold: Iterable[Any],
    predicted: Iterable[Any],
    *,
    strict: bool = False,
    token_level: bool = False,
) -> Report:
    """Score predictions for the same texts, in the same order.

    Both are documents, or annotations in memory such as `(text, {"entities": ...})` pairs.
    An entity is correct if its start, end and label are; white space at its edges is ignored.
    `strict` leaves out entities whose tags broke their scheme. `token_level` scores each token's
    IOB2 tag instead. Documents and labels that the gold data did not annotate are not scored.
    """
    correct, n_predicted, n_gold = Counter[str](), Counter[str](), Counter[str]()
    gold_repairs = predicted_repairs = 0
    for truth, guess in paired(to_score(gold, "gold"), to_score(predicted, "predicted")):
        if not truth.annotated:
            continue
        gold_repairs += sum(entity.repaired for entity in truth.entities)
        predicted_repairs += sum(entity.repaired for entity in guess.entities)
        expected, found = (
            _units(truth, document.entities, strict, token_level) for document in (truth, guess)
        )
        n_gold.update(label for _, _, label in expected)
        n_predicted.update(label for _, _, label in found)
        correct.update(label for _, _, label in expected & found)
    return Report(
        correct.total(),
        n_predicted.total(),
        n_gold.total(),
        {
            label: Score(correct[label], n_predicted[label], n_gold[label])
            for label in sorted(n_gold + n_predicted)
        },
        "strict" if strict else "conlleval",
        "token" if token_level else "entity",
        gold_repairs,
        predicted_repairs,
    )


def to_score(items: Iterable[Any], argument: str) -> Iterator[Document]:
    if is_path(items) or not isinstance(items, Iterable | Document):
        raise LaminerError(
            f"`{argument}` must be a list of annotated documents, and is {items!r:.60}. Read a "
            "file with laminer.read(path), and get predictions with tagger.tag_many(gold)."
        )
    return stream_documents(items, ReadOptions())


def scored_entities(
    truth: Document, entities: Iterable[Entity]
) -> dict[tuple[int, int, str], Entity]:
    """Those of the labels that `truth` annotates, by span and label; of equals, the best scored."""
    return {
        (*trimmed_span(entity), entity.label): entity
        for entity in sorted(entities, key=lambda entity: entity.score or 0)
        if truth.labels is None or entity.label in truth.labels
    }


def _units(
    truth: Document, entities: Iterable[Entity], strict: bool, token_level: bool
) -> set[tuple[int, int, str]]:
    scored = scored_entities(truth, (e for e in entities if not (strict and e.repaired)))
    if not token_level:
        return set(scored)
    return {
        (token, token == chunk.start, chunk.label)
        for chunk, _ in covered_tokens(list(scored.values()), tokenize(truth, TokenizerSettings()))
        for token in range(chunk.start, chunk.end)
    }


def paired(
    gold: Iterable[Document], predicted: Iterable[Document]
) -> Iterator[tuple[Document, Document]]:
    """Each gold document with its prediction. The first place where texts differ is an error."""
    for truth, guess in zip_longest(gold, predicted):
        if guess is None:
            raise LaminerError(f"{truth.place}: the predictions end before this gold document.")
        if truth is None:
            raise LaminerError(f"{guess.place}: the gold documents end before this prediction.")
        if truth.text != guess.text and _words(truth) == _words(guess) != []:
            guess = _moved(guess, truth)
        if truth.text != guess.text:
            offset = len(os.path.commonprefix([truth.text, guess.text]))  # noqa: RUF071
            raise LaminerError(
                f"{guess.place}: the text differs from the gold text ({truth.place}) at character "
                f"{offset}: {shorten(guess.text[offset:])} against {shorten(truth.text[offset:])}. "
                "Predictions must be for the same documents, in the same order."
            )
        yield truth, guess


def _spans(document: Document) -> list[Span]:
    return [span for sentence in document.sentences or () for span in sentence]


def _words(document: Document) -> list[str]:
    return [document.text[start:end] for start, end in _spans(document)]


def _moved(guess: Document, truth: Document) -> Document:
    """Columns keep tokens but not the white space between them, so go by the tokens."""
    pairs = list(zip(_spans(guess), _spans(truth), strict=True))
    starts, ends = ({old[side]: new[side] for old, new in pairs} for side in (0, 1))
    if not all(entity.start in starts and entity.end in ends for entity in guess.entities):
        return guess
    moved = (
        Entity(starts[e.start], ends[e.end], e.label, score=e.score, repaired=e.repaired)
        for e in guess.entities
    )
    return Document(truth.text, tuple(moved))
