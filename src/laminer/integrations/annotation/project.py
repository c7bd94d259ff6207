"""One person's work on a pool of texts: which text comes next, and when to retrain."""

import dataclasses
import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any

from laminer.documents import Document, Entity
from laminer.errors import LaminerError, printable, shorten
from laminer.features.passages import batched
from laminer.integrations.annotation import curve
from laminer.integrations.annotation.decisions import Decisions, Span, key_of
from laminer.integrations.annotation.suggestions import Job, Round, Sources
from laminer.reports.colours import label_colours
from laminer.text.tokens import TokenizerSettings, tokenize

HELD_OUT = "held_out"  # marks a record that was drawn at random and labelled without suggestions
_HELD_OUT_EVERY = 5
_MAX_HELD_OUT = 300
_CHANGES_PER_ROUND = 4
_CANDIDATE_CHARACTERS = 300_000
_MAX_LABELS = 250
# The finest words there are, so that `Oslo` can be selected in `Oslo-based`
_WORDS = TokenizerSettings("", "", clitics=False, initials=False, links=False, repeats=False)


class Project:
    """The page's requests and the retraining thread share it, under one lock."""

    def __init__(
        self, pool: list[Document], decisions: Decisions, labels: Sequence[str], sources: Sources
    ) -> None:
        self.decisions, self.sources = decisions, sources
        self._pool = {key_of(d): dataclasses.replace(d, entities=()) for d in pool}
        # Keys are hashes, so their order is random, and yet the same after a restart.
        keys = sorted(self._pool)
        n_reserved = min(len(keys) // _HELD_OUT_EVERY, _MAX_HELD_OUT)
        self._reserved, self._ordinary = dict.fromkeys(keys[:n_reserved]), keys[n_reserved:]
        self._queue: dict[str, list[Span]] = {}
        self._current: tuple[str, list[Span]] | None = None
        self._history: list[tuple[str, Document | None, bool]] = []  # how each text was before
        self._condition = threading.Condition()
        self._n_changes = _CHANGES_PER_ROUND  # the first round needs no decision
        self._is_training = self._is_closed = False
        self._problem: str | None = None
        self._random = random.Random(0)
        self._set_up_labels(labels)

    def _set_up_labels(self, given: Sequence[str]) -> None:
        used = {e.label for d in self.decisions.labelled.values() for e in d.entities}
        labels = [*self.labels, *map(_checked, given), *self.sources.rule_labels, *sorted(used)]
        if (tagger := self.sources.tagger) is not None:
            self.sources.settings(self.sources.folder)  # can it be fine-tuned?
            labels = labels or list(tagger.labels)
        if not labels:
            raise LaminerError("Name the labels, as in --labels PRODUCT,BRAND.")
        self.decisions.update_notes(labels=list(dict.fromkeys(labels)))

    @property
    def labels(self) -> list[str]:
        return self.decisions.notes.labels

    @contextmanager
    def _changing(self, weight: int = 1) -> Iterator[None]:
        with self._condition:
            yield
            self._n_changes += weight
            self._condition.notify()

    def add_label(self, label: str) -> None:
        with self._condition:
            if len(self.labels) >= _MAX_LABELS:
                raise LaminerError(f"A model takes at most {_MAX_LABELS} labels.")
            if (label := _checked(label)) not in self.labels:
                self.decisions.update_notes(labels=[*self.labels, label])

    def decide(self, key: str, spans: Sequence[Span] | None) -> None:
        """Label a text with these spans, or with None skip it."""
        with self._changing(weight=spans is not None):
            before = self.decisions.labelled.get(key)
            if (text := before or self._pool.get(key)) is None:
                raise LaminerError("This text is not in the pool. Reload the page.")
            document = None if spans is None else self._labelled(text, spans)
            if document and before is None and key in self._reserved:
                document = dataclasses.replace(document, meta={**document.meta, HELD_OUT: True})
            was_skipped = key in self.decisions.notes.skipped
            self.decisions.put(key, document, skipped=document is None)
            self._history.append((key, before, was_skipped))

    def _labelled(self, text: Document, spans: Sequence[Span]) -> Document:
        if unknown := {label for _, _, label in spans}.difference(self.labels):
            raise LaminerError(f"There is no label {shorten(min(unknown))}. Add it first.")
        entities = tuple(Entity(*span) for span in set(spans))
        # With the labels on record, one that is added later counts as unknown in this text.
        labels = frozenset(self.labels)
        return dataclasses.replace(text, entities=entities, annotated=True, labels=labels)

    def undo(self) -> dict[str, Any]:
        """Take back the last decision, and give its text with the spans that it was given."""
        with self._changing():
            if not self._history:
                raise LaminerError("There is nothing to undo. Go back to change an earlier text.")
            key, before, was_skipped = self._history[-1]
            undone = self.decisions.labelled.get(key)
            self.decisions.put(key, before, skipped=was_skipped)
            self._history.pop()
            if before is not None:
                return self.earlier(list(self.decisions.labelled).index(key))
            self._current = key, _spans(undone) if undone else self._suggestions(key)
            return self._shown(key, self._pool[key], self._current[1], None)

    def earlier(self, position: int) -> dict[str, Any]:
        with self._condition:
            if not 0 <= position < len(self.decisions.labelled):
                raise LaminerError("There is no such text. Reload the page.")
            key, document = list(self.decisions.labelled.items())[position]
            return self._shown(key, document, _spans(document), position)

    def current(self) -> dict[str, Any] | None:
        """The text to label now, which stays the same until it is decided."""
        with self._condition:
            if self._current is None or not self._is_open(self._current[0]):
                if (key := next(filter(self._is_open, self._preferred()), None)) is None:
                    return None
                self._current = key, self._suggestions(key)
            key, spans = self._current
            return self._shown(key, self._pool[key], spans, None)

    def _preferred(self) -> Iterator[str]:
        n_labelled = len(self.decisions.labelled)
        is_due = n_labelled % _HELD_OUT_EVERY == _HELD_OUT_EVERY - 1
        return chain(self._reserved if is_due else (), self._queue, self._ordinary, self._reserved)

    def _is_open(self, key: str) -> bool:
        return key not in self.decisions.labelled and key not in self.decisions.notes.skipped

    def _suggestions(self, key: str) -> list[Span]:
        if key in self._reserved:
            return []
        if key in self._queue:
            return self._queue[key]
        return self.sources.suggest(self._pool[key], self.labels, None)

    def _shown(
        self, key: str, document: Document, spans: list[Span], position: int | None
    ) -> dict[str, Any]:
        tokens = tokenize(document, _WORDS)
        is_new = position is None
        return {
            "key": key,
            "text": document.text,
            "words": list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True)),
            "spans": spans,
            "position": position,
            "held_out": key in self._reserved if is_new else bool(document.meta.get(HELD_OUT)),
        }

    def _split(self) -> tuple[list[Document], dict[str, Document]]:
        labelled = self.decisions.labelled
        held_out = {key: d for key, d in labelled.items() if d.meta.get(HELD_OUT)}
        return [d for key, d in labelled.items() if key not in held_out], held_out

    def status(self) -> dict[str, Any]:
        with self._condition:
            labelled, notes = self.decisions.labelled, self.decisions.notes
            _, held_out = self._split()
            counts = dict.fromkeys(self.labels, 0)
            for entity in (e for document in labelled.values() for e in document.entities):
                counts[entity.label] += 1
            colours = label_colours(self.labels)
            n_decided = sum(key in self._pool for key in chain(labelled, notes.skipped))
            return {
                "file": self.decisions.path.name,
                "labels": [{"name": k, "colour": colours[k], "count": counts[k]} for k in counts],
                "labelled": len(labelled),
                "skipped": len(notes.skipped),
                "left": len(self._pool) - n_decided,
                "held_out_texts": len(held_out),
                "held_out_entities": sum(len(d.entities) for d in held_out.values()),
                "curve": curve.points(notes.snapshots, held_out),
                "trained_on": notes.snapshots[-1].n_texts if notes.snapshots else None,
                "training": self._is_training,
                "problem": self._problem,
            }

    def wait_for_job(self) -> Job | None:
        """The next round's input, once enough has changed. None after `close`."""
        with self._condition:
            self._condition.wait_for(
                lambda: self._is_closed or self._n_changes >= _CHANGES_PER_ROUND
            )
            if self._is_closed:
                return None
            self._n_changes, self._is_training = 0, True
            training, held_out = self._split()
            labels, waiting = self.labels, list(self._queue)
        drawn = self._random.sample(self._ordinary, min(len(self._ordinary), 10_000))
        texts = (self._pool[key] for key in filter(self._is_open, dict.fromkeys(waiting + drawn)))
        candidates = next(batched(texts, lambda d: len(d.text), _CANDIDATE_CHARACTERS), [])
        unseen = {key: self._pool[key] for key in self._reserved}
        unseen |= {key: dataclasses.replace(d, entities=()) for key, d in held_out.items()}
        return Job(labels, training, candidates, list(unseen.values()))

    def finish_job(self, result: Round | str | None) -> None:
        """A string says why the round failed."""
        with self._condition:
            self._is_training = False
            self._problem = result if isinstance(result, str) else None
            if isinstance(result, Round):
                self._queue = result.queue
                snapshots = curve.extended(self.decisions.notes.snapshots, result.snapshot)
                try:
                    self.decisions.update_notes(snapshots=snapshots)
                except LaminerError as error:
                    self._problem = str(error)

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify()


def _spans(document: Document) -> list[Span]:
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def _checked(label: str) -> str:
    label = " ".join(label.split())
    if not label or len(label) > 60 or "," in label or printable(label) != label:
        raise LaminerError(
            f"{shorten(label)} cannot be a label. Use 1 to 60 printable characters, and no comma."
        )
    return label
