"""What a student learns from: gold data, if there is any, and text that a teacher labelled."""

import dataclasses
import logging
from dataclasses import dataclass
from math import ceil

import numpy as np

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.features.vocabulary import Vocabulary
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.text.tagset import TagSet
from laminer.text.tokenizer_fitting import fit_tokenizer
from laminer.text.tokens import UNKNOWN_SPACE
from laminer.training.data.corpus import (
    MIN_PASSAGE_TOKENS,
    Corpus,
    batch_size,
    n_epochs,
    prepare_corpus,
)
from laminer.training.data.examples import Example, cut_examples, make_examples
from laminer.training.data.training_data import TrainingData, completed
from laminer.training.recipes.teachers.teacher import Teacher
from laminer.training.warm_start.inheritance import inherited_tokenizer

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PseudoLabelling:
    """Called with the settings, it runs the teacher and gives the student's training data."""

    teacher: Teacher
    texts: list[Document]
    gold: list[Document] | None
    dev: list[Document] | None
    progress: bool
    old: ModelFolder | None = None  # the model to fine-tune

    def __call__(self, settings: Settings) -> TrainingData:
        return completed(self._labelled(settings), settings, self.old)

    def _labelled(self, settings: Settings) -> TrainingData:
        # Faults in the gold data should show before the teacher has spent an hour.
        labels, lender = self.teacher.labels, self.old or self.teacher.folder
        vectors = None if settings.vectors or not lender else lender.vectors()
        source = lender.manifest if lender and vectors else None
        if (
            source
            and vectors
            and vectors.width == 1
            and not self.old
            and "encoder" in source.graphs
        ):
            vectors = source = None  # a teacher that needs none
        inherited = inherited_tokenizer(self.old, settings)
        gold = self.gold and _partly_labelled(self.gold, labels, "gold")
        dev = self.dev and _partly_labelled(self.dev, labels, "dev")
        corpus = None if gold is None else prepare_corpus(gold, dev, settings, vectors, inherited)
        documents = self.teacher.label(self.texts, progress=self.progress)
        if not any(document.entities for document in documents):
            raise LaminerError(
                "The teacher finds no entities in this text. Give it more text, of the language "
                "and kind that it was trained on."
            )
        if corpus is None:
            if self.dev is None:
                logger.info("Without --dev, dev scores measure agreement with the teacher.")
            corpus = prepare_corpus(documents, dev, settings, vectors, inherited)
            corpus = dataclasses.replace(
                corpus, examples=self._with_teachers_spacing(corpus.examples)
            )
            return TrainingData(corpus, (), corpus.training, source)

        # The tokens must reach the edges of the teacher's entities too.
        if (
            tokenizer := fit_tokenizer(
                [*corpus.training, *documents], inherited and corpus.tokenizer
            )
        ) != corpus.tokenizer:
            own = make_examples(corpus.training, tokenizer, settings.max_nesting)
            corpus = dataclasses.replace(corpus, tokenizer=tokenizer, examples=_cut(own, corpus))
        pseudo_labelled = make_examples(documents, tokenizer, settings.max_nesting)
        examples = [*corpus.examples, *pseudo_labelled]
        n_tokens = sum(map(len, corpus.examples)) + min(
            sum(map(len, pseudo_labelled)), settings.taught_tokens
        )
        batch_tokens = batch_size(n_tokens, settings)
        words = (word for example in examples for word in example.passage.words)
        corpus = dataclasses.replace(
            corpus,
            batch_tokens=batch_tokens,
            epochs=n_epochs(ceil(n_tokens / batch_tokens), settings),
            tags=TagSet(tuple(sorted(labels.union(corpus.tags.labels)))),
            n_layers=max(len(example.layers) for example in examples),
            vocabulary=Vocabulary.fit(words, settings, corpus.vocabulary.vectors),
        )
        return TrainingData(
            corpus, self._with_teachers_spacing(_cut(pseudo_labelled, corpus)), documents, source
        )

    def _with_teachers_spacing(self, examples: list[Example]) -> list[Example]:
        """White space that the teacher ignores would only tell these from tokenized gold data."""
        if self.teacher.reads_spacing:
            return examples
        passages = (
            dataclasses.replace(e.passage, spacing=np.full(len(e), UNKNOWN_SPACE)) for e in examples
        )
        return [dataclasses.replace(e, passage=p) for e, p in zip(examples, passages, strict=True)]


def _cut(examples: list[Example], corpus: Corpus) -> list[Example]:
    return cut_examples(examples, max(corpus.batch_tokens, MIN_PASSAGE_TOKENS), by_sentence=False)


def _partly_labelled(gold: list[Document], wanted: frozenset[str], role: str) -> list[Document]:
    """Gold data that never uses a label of the teacher's did not look for it."""
    own = frozenset(entity.label for document in gold for entity in document.entities)
    if wanted <= own:
        return gold
    logger.info(f"The {role} data is taken not to mark {', '.join(sorted(wanted - own))}.")
    return [d if d.labels is not None else dataclasses.replace(d, labels=own) for d in gold]
