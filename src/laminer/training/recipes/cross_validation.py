"""Each example tagged by a model that was trained without it."""

import dataclasses
from collections.abc import Iterator
from math import ceil

import numpy as np
import torch

from laminer.analysis.confidence import LOWEST_SCORE
from laminer.analysis.suspects import Suspect, suspects
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.features.vocabulary import Vocabulary
from laminer.layers.encoders import load_encoder
from laminer.reports.progress import with_bar
from laminer.settings.presets import AuditSettings
from laminer.training.data.corpus import Corpus, prepare_corpus
from laminer.training.data.examples import Example
from laminer.training.data.training_data import TrainingData, completed
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer

_TEMPERATURE = 1.6  # about what calibration finds for these models
_MIN_EPOCHS = 2
_MIN_DOCUMENTS = 10


def find_suspects(
    documents: list[Document], settings: AuditSettings, device: str, progress: bool
) -> list[Suspect]:
    processes = Processes(device)
    corpus = prepare_corpus(documents, None, settings.model_copy(update={"dev_share": 0.0}))
    folds = _folds(documents, settings)
    found: list[Suspect] = []
    with torch.random.fork_rng([]):
        for fold in with_bar(range(settings.folds), "Cross-validating", visible=progress):
            held_out = [d for d, own in zip(documents, folds, strict=True) if own == fold]
            others = [e for e in corpus.examples if folds[e.document] != fold]
            data = completed(TrainingData(_with(corpus, others, settings)), settings, None)
            trainer = Trainer(data, settings, processes, load_encoder(settings)).fit()
            tagged = trainer.tagger(trainer.best, _TEMPERATURE).tag_many(
                held_out, min_score=LOWEST_SCORE
            )
            for gold, candidates in zip(held_out, tagged, strict=True):
                found += suspects(gold, candidates)
    return sorted(found, key=lambda suspect: -suspect.score)


def _folds(documents: list[Document], settings: AuditSettings) -> list[int]:
    """Each document's fold. Copies of a text stay together, or they would vouch for each other."""
    keys = ["".join(document.text.casefold().split()) for document in documents]
    distinct = list(dict.fromkeys(filter(None, keys)))
    if len(distinct) < max(_MIN_DOCUMENTS, settings.folds):
        raise LaminerError(
            f"An audit needs {max(_MIN_DOCUMENTS, settings.folds)} different documents, and there "
            f"are {len(distinct)}. Add more, or cut them with --documents paragraph."
        )
    order = np.random.default_rng(settings.seed).permutation(len(distinct)).tolist()
    fold_of = {key: place % settings.folds for key, place in zip(distinct, order, strict=True)}
    return [fold_of.get(key, 0) for key in keys]


def _with(corpus: Corpus, examples: list[Example], settings: AuditSettings) -> Corpus:
    """Large data gets fewer epochs, so that the time grows slowly with its size."""

    def words() -> Iterator[str]:
        return (word for example in examples for word in example.passage.words)

    affordable = max(ceil(settings.tokens_per_fold / sum(map(len, examples))), _MIN_EPOCHS)
    return dataclasses.replace(
        corpus,
        examples=examples,
        vocabulary=Vocabulary.fit(words(), settings, corpus.vocabulary.vectors),
        epochs=settings.epochs or min(corpus.epochs, affordable),
    )
