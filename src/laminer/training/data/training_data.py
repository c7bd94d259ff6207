"""The training data of one run: gold examples, pseudo-labelled ones and phrase lists."""

import dataclasses
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from laminer.documents import Document
from laminer.features.lexicon import Lexicon
from laminer.formats.phrases import read_phrases
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.store.manifest import Manifest
from laminer.training.data.collaboration import prepare_corpora
from laminer.training.data.corpus import Corpus, prepare_corpus
from laminer.training.data.examples import Example
from laminer.training.data.pseudo_labels import resized
from laminer.training.data.rehearsal import rehearsal_examples, with_old_entities
from laminer.training.warm_start.inheritance import inherited_tokenizer
from laminer.training.warm_start.plan import WarmStart, extended, plan_start


@dataclass(frozen=True)
class TrainingData:
    corpus: Corpus
    pseudo_labelled: Sequence[Example] = ()  # each epoch reads a part of these
    teacher_texts: Sequence[Document] = ()  # all documents that a model labelled
    vectors_from: Manifest | None = None  # the model whose word vectors were taken
    lexicon: Lexicon | None = None
    start: WarmStart | None = None
    pseudo_labelled_tokens: int | None = None  # in each epoch; by default `taught_tokens`


def prepare_data(
    training: list[Document],
    dev: list[Document] | None,
    settings: Settings,
    old: ModelFolder | None = None,
    texts: Sequence[Document] = (),
) -> TrainingData:
    """`texts` are unlabelled, and serve to rehearse the labels of the model `old`."""
    if settings.has_model_per_corpus:
        corpus = prepare_corpora(training, dev, settings)
    else:
        vectors, tokenizer = old.vectors() if old else None, inherited_tokenizer(old, settings)
        corpus = prepare_corpus(training, dev, settings, vectors, tokenizer)
    data = completed(TrainingData(corpus), settings, old, texts)
    if (start := data.start) is None or not start.rehearsed:
        return data
    examples = rehearsal_examples(data.corpus, start, settings)
    data = dataclasses.replace(data, corpus=with_old_entities(data.corpus, start, settings))
    return with_pseudo_labelled(data, examples, start.rehearsal, start.rehearsed, settings)


def with_pseudo_labelled(
    data: TrainingData,
    examples: Sequence[Example],
    documents: Sequence[Document],
    labels: Collection[str],
    settings: Settings,
) -> TrainingData:
    """With further `examples`, which come from `documents` and may have further `labels`."""
    examples = [*data.pseudo_labelled, *examples]
    corpus, n_tokens = resized(data.corpus, examples, labels, settings)
    return dataclasses.replace(
        data,
        corpus=corpus,
        pseudo_labelled=examples,
        teacher_texts=[*data.teacher_texts, *documents],
        pseudo_labelled_tokens=n_tokens,
    )


def completed(
    data: TrainingData,
    settings: Settings,
    old: ModelFolder | None,
    texts: Sequence[Document] | None = None,
) -> TrainingData:
    """With its lexicon, and with what it takes from the model `old` that is fine-tuned."""
    corpus, lexicon = data.corpus, old.lexicon() if old else None
    if settings.lexicon:
        phrases = read_phrases(settings.lexicon)
        lexicon = Lexicon.build(phrases, corpus.tokenizer, settings.partial_matches)
    elif lexicon is not None:
        lexicon = lexicon.recut(corpus.tokenizer)
    if old is None:
        return dataclasses.replace(data, lexicon=lexicon)
    corpus = dataclasses.replace(corpus, vocabulary=extended(old.vocabulary(), corpus.vocabulary))
    start = plan_start(old, corpus.training, corpus.tags.labels, settings, texts)
    return dataclasses.replace(
        data, corpus=corpus, vectors_from=old.manifest, lexicon=lexicon, start=start
    )
