"""One round of retraining: from the labelled texts to the next ones, with their suggestions."""

import dataclasses
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from laminer.analysis.selection import CANDIDATE_SCORE, choose
from laminer.documents import Document, Entity
from laminer.integrations.annotation.decisions import Snapshot, Span, key_of
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger
from laminer.text.overlaps import overlap
from laminer.training.warm_start.base import default_start
from laminer.training.warm_start.inheritance import open_old_model, settings_from

QUEUE_LENGTH = 100
# A model or a list that the user gave is better than a network trained on fewer texts than this.
_TEXTS_TO_TAKE_OVER = 20
_MIN_TEXTS = 4
_ROUND_TOKENS = 130_000  # read over all epochs, which bounds the wait
_MIN_EPOCHS = 3


@dataclass(frozen=True)
class Sources:
    """What the user gave to start from."""

    model: str | None
    rules: TagOptions

    @cached_property
    def folder(self) -> ModelFolder | None:
        return open_old_model(self.model, None)

    @cached_property
    def tagger(self) -> Tagger | None:
        return None if self.folder is None else tagger_of(self.folder, threads=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sources, (self.model, self.rules)

    @property
    def rule_labels(self) -> list[str]:
        return [label for recognizer in self.rules.recognizers for label in recognizer.labels]

    def settings(self, old: ModelFolder | None) -> Settings:
        return settings_from(old, None, None, {"dev_share": 0.0, "keep_old_labels": "none"})[1]

    def suggest(
        self, document: Document, labels: Collection[str], own: Tagger | None
    ) -> list[Span]:
        """The entities of the trained model `own` go first, and the others fill its gaps."""
        found: list[Entity] = list(own.tag(document).entities) if own else []
        found += Tagger([]).tag(document, self.rules).entities
        if self.tagger:
            unlearned = set(self.tagger.labels).difference(own.labels if own else ())
            found += self.tagger.tag(document, labels=unlearned).entities
        return _apart(entity for entity in found if entity.label in labels)


@dataclass(frozen=True)
class Job:
    labels: list[str]
    training: list[Document]
    candidates: list[Document]
    held_out: list[Document]  # without their labels


@dataclass(frozen=True)
class Round:
    queue: dict[str, list[Span]]  # the best text first
    snapshot: Snapshot


def run(job: Job, sources: Sources) -> Round | None:
    """None while there is nothing to learn from."""
    own = _trained(job, sources)
    if (tagger := own or sources.tagger) is None:
        return None
    labels = set(tagger.labels).intersection(job.labels)
    tagged = list(tagger.tag_many(job.candidates, labels=labels, min_score=CANDIDATE_SCORE))
    chosen = [job.candidates[index] for index in choose(tagged, QUEUE_LENGTH, job.training)]
    queue = {key_of(document): sources.suggest(document, job.labels, own) for document in chosen}
    found = {
        key_of(document): [(e.start, e.end, e.label) for e in document.entities]
        for document in tagger.tag_many(job.held_out, labels=labels)
    }
    n_texts = len(job.training) if _learns_from_gold(job, sources) else 0
    return Round(queue, Snapshot(n_texts=n_texts, found=found))


def _learns_from_gold(job: Job, sources: Sources) -> bool:
    given = [*sources.rule_labels, *(sources.tagger.labels if sources.tagger else ())]
    needed = _TEXTS_TO_TAKE_OVER if set(given) >= set(job.labels) else _MIN_TEXTS
    return len(job.training) >= needed and any(document.entities for document in job.training)


def _trained(job: Job, sources: Sources) -> Tagger | None:
    from laminer.training.data.training_data import prepare_data
    from laminer.training.loop.in_memory import fit_tagger
    from laminer.training.semi_supervised.weak_labels import weakly_labelled

    old = sources.folder
    if sources.model is None:
        old = default_start(sources.settings(None), (), [*job.candidates, *job.training])
    settings = sources.settings(old)
    if _learns_from_gold(job, sources):
        data = prepare_data(job.training, None, settings, old)
    else:
        matched = list(Tagger([]).tag_many(job.candidates, sources.rules))
        if not any(document.entities for document in matched):
            return None
        data = weakly_labelled(matched, None, settings, old)
    n_tokens = sum(map(len, data.corpus.examples)) + (data.pseudo_labelled_tokens or 0)
    epochs = min(data.corpus.epochs, max(_ROUND_TOKENS // n_tokens, _MIN_EPOCHS))
    corpus = dataclasses.replace(data.corpus, epochs=epochs)
    return fit_tagger(dataclasses.replace(data, corpus=corpus), settings)


def _apart(entities: Iterable[Entity]) -> list[Span]:
    """Of entities that overlap, the first."""
    kept: list[Entity] = []
    for entity in entities:
        if not any(overlap(entity, other) for other in kept):
            kept.append(entity)
    return sorted((e.start, e.end, e.label) for e in kept)
