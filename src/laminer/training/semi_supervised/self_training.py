"""A teacher learns from what labels there are, and labels the user's raw text for the model."""

import dataclasses
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from laminer.documents import Document
from laminer.features.passages import batched
from laminer.reports.progress import with_bar
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger
from laminer.text.overlaps import overlap
from laminer.text.tokens import tokenize
from laminer.training.data.corpus import Corpus
from laminer.training.data.examples import Example, make_examples
from laminer.training.data.pseudo_labels import cut, half_without_spacing, with_doubts
from laminer.training.data.training_data import TrainingData, prepare_data, with_pseudo_labelled
from laminer.training.loop.in_memory import fit_tagger
from laminer.training.semi_supervised.weak_labels import matches, weakly_labelled

logger = logging.getLogger(__name__)

_TRUSTED_SCORE, _DOUBTFUL_SCORE = 0.7, 0.2
_CHARACTERS_PER_TOKEN = 5


@dataclass(frozen=True)
class SelfTraining:
    """Called with the settings, it gives the training data."""

    gold: list[Document]
    dev: list[Document] | None
    texts: list[Document]
    rules: TagOptions
    old: ModelFolder | None
    device: str = "cpu"
    progress: bool = False

    def __call__(self, settings: Settings) -> TrainingData:
        texts = self._usable_texts(settings)
        if not self.gold:
            return weakly_labelled(texts, self.dev, settings, self.old)
        gold, dev = self.gold, self.dev
        marked = frozenset(entity.label for document in gold for entity in document.entities)
        only_by_rule = {entity.label for text in texts for entity in text.entities} - marked
        if only_by_rule:
            gold, dev = _marking(gold, marked), dev and _marking(dev, marked)
        data = prepare_data(gold, dev, settings, self.old, texts)
        teachers = list(self._teacher(data, settings).recognizers)
        if only_by_rule:
            matched = [_restricted(text, only_by_rule) for text in texts]
            alone = settings.model_copy(update={"keep_old_labels": "none"})
            teachers += self._teacher(
                weakly_labelled(matched, None, alone, self.old), alone
            ).recognizers
        stream = with_bar(texts, "The teacher is reading", visible=self.progress)
        labelled = list(Tagger(teachers).tag_many(stream, min_score=_DOUBTFUL_SCORE))
        documents = list(map(_trusted, texts, labelled))
        examples = _examples(documents, labelled, data.corpus, settings)
        labels = {entity.label for document in documents for entity in document.entities}
        return with_pseudo_labelled(data, examples, documents, labels, settings)

    def _usable_texts(self, settings: Settings) -> list[Document]:
        """With the rules' matches, and no more than a run reads. Texts with matches go first."""
        order = np.random.default_rng(settings.seed).permutation(len(self.texts))
        texts = [dataclasses.replace(self.texts[index], entities=()) for index in order]
        if self.rules.recognizers:
            texts = sorted(matches(texts, self.rules), key=lambda document: not document.entities)
        budget = _CHARACTERS_PER_TOKEN * settings.taught_tokens
        usable = next(batched(texts, lambda document: len(document.text), budget))
        if len(usable) < len(texts):
            logger.info(
                f"{len(usable):,} of the {len(texts):,} unlabelled texts are used. For more, raise "
                "the setting taught_tokens."
            )
        return usable

    def _teacher(self, data: TrainingData, settings: Settings) -> Tagger:
        if self.progress:
            logger.info("Training a teacher for the unlabelled text.")
        if settings.teacher_encoder != "none":
            settings = settings.model_copy(update={"encoder": settings.teacher_encoder})
        # The dev set is to judge the final model, and so must not choose its teacher.
        data = dataclasses.replace(data, corpus=dataclasses.replace(data.corpus, dev=[]))
        return fit_tagger(data, settings, self.device)


def _marking(documents: list[Document], labels: frozenset[str]) -> list[Document]:
    """Annotated data that never uses a label did not look for it."""
    own = labels.union(entity.label for document in documents for entity in document.entities)
    return [d if d.labels is not None else dataclasses.replace(d, labels=own) for d in documents]


def _restricted(document: Document, labels: set[str]) -> Document:
    entities = tuple(entity for entity in document.entities if entity.label in labels)
    return dataclasses.replace(document, entities=entities, labels=frozenset(labels))


def _trusted(matched: Document, labelled: Document) -> Document:
    """The teacher's confident entities, and the rules' matches that are no part of one."""
    confident = [e for e in labelled.entities if (e.score or 0) >= _TRUSTED_SCORE]
    rules = [
        match
        for match in matched.entities
        if not any(e.label == match.label and overlap(e, match) for e in confident)
    ]
    kept = [e for e in confident if not any(overlap(e, match) for match in rules)]
    return dataclasses.replace(labelled, entities=(*rules, *kept))


def _examples(
    documents: Sequence[Document], labelled: Sequence[Document], corpus: Corpus, settings: Settings
) -> list[Example]:
    """Where the teacher is in doubt, any tag is allowed."""
    examples = []
    for example in make_examples(documents, corpus.tokenizer, settings.max_nesting, quiet=True):
        candidates = labelled[example.document]
        tokens = tokenize(candidates, corpus.tokenizer)
        examples.append(with_doubts(example, candidates.entities, tokens))
    return half_without_spacing(cut(examples, settings))
