"""All that a run learns from."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from laminer.documents import Document
from laminer.features.lexicon import Lexicon
from laminer.formats.phrases import read_phrases
from laminer.settings.baselines import CollaboNetSettings
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.training.data.collaboration import prepare_corpora
from laminer.training.data.corpus import Corpus, prepare_corpus
from laminer.training.data.examples import Example
from laminer.training.warm_start.plan import WarmStart, extended, plan_start


@dataclass(frozen=True)
class TrainingData:
    corpus: Corpus
    taught: Sequence[Example] = ()  # labelled by a model, and read a part per epoch
    teacher_texts: Sequence[Document] = ()  # all documents that a model labelled
    lexicon: Lexicon | None = None
    start: WarmStart | None = None


def prepare_data(
    training: list[Document],
    dev: list[Document] | None,
    settings: Settings,
    old: ModelFolder | None = None,
) -> TrainingData:
    if isinstance(settings, CollaboNetSettings):
        corpus = prepare_corpora(training, dev, settings)
    else:
        corpus = prepare_corpus(training, dev, settings, old.vectors() if old else None)
    return completed(TrainingData(corpus), settings, old)


def completed(material: TrainingData, settings: Settings, old: ModelFolder | None) -> TrainingData:
    """With its lexicon, and with what it takes from a model that it goes on from."""
    corpus, lexicon = material.corpus, old.lexicon() if old else None
    if settings.lexicon:
        phrases = read_phrases(settings.lexicon)
        lexicon = Lexicon.build(phrases, corpus.tokenizer, settings.partial_matches)
    elif lexicon is not None:
        lexicon = lexicon.recut(corpus.tokenizer)
    if old is None:
        return dataclasses.replace(material, lexicon=lexicon)
    corpus = dataclasses.replace(corpus, vocabulary=extended(old.vocabulary(), corpus.vocabulary))
    start = plan_start(old, corpus, settings)
    return dataclasses.replace(material, corpus=corpus, lexicon=lexicon, start=start)
