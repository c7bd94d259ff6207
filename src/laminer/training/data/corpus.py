"""Everything that a run derives from its data before the first step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.features.vectors import WordVectors
from laminer.features.vocabulary import Vocabulary
from laminer.settings.presets import Settings
from laminer.text.normalization import normal_form
from laminer.text.tagset import TagSet
from laminer.text.tokenizer_fitting import fit_tokenizer
from laminer.text.tokens import TokenizerSettings, split_text
from laminer.training.data.dev_split import split_dev
from laminer.training.data.examples import Example, cut_examples, make_examples
from laminer.training.data.named_vectors import load_vectors

logger = logging.getLogger(__name__)

MAX_LABELS = 250
_MAX_PAIRWISE_LABELS = 16
_MIN_BATCH_TOKENS = 64
MIN_PASSAGE_TOKENS = 256
_STEPS_PER_SMALL_EPOCH = 24
_SAMPLED_WORDS = 20_000
_MIN_COVERAGE = 0.85
_MIN_WHOLE_TOKENS = 0.9


@dataclass(frozen=True)
class Corpus:
    training: list[Document]
    dev: list[Document]
    tokenizer: TokenizerSettings
    tags: TagSet
    n_layers: int
    vocabulary: Vocabulary
    examples: list[Example]
    batch_tokens: int
    epochs: int


def prepare_corpus(
    training: list[Document],
    dev: list[Document] | None,
    settings: Settings,
    vectors: WordVectors | None = None,
    tokenizer: TokenizerSettings | None = None,
) -> Corpus:
    """`vectors` and `tokenizer` are those of another model, if any are to be kept."""
    training = _annotated(training, "training")
    if dev is None:
        training, dev = split_dev(training, settings.dev_share, settings.seed)
    else:
        dev = _annotated(dev, "dev")
    tokenizer = fit_tokenizer(training, tokenizer)
    examples = make_examples(training, tokenizer, settings.max_nesting)
    labels = sorted({c.label for example in examples for layer in example.layers for c in layer})
    _check_labels(labels, dev)
    if settings.pairwise_crf and len(labels) > _MAX_PAIRWISE_LABELS:
        raise LaminerError(
            f"pairwise_crf has weights for every pair of tags, and takes at most "
            f"{_MAX_PAIRWISE_LABELS} labels; the training data has {len(labels)}."
        )

    words = [word for example in examples for word in example.passage.words]
    sample = words[:: 1 + len(words) // _SAMPLED_WORDS]
    vectors = vectors or load_vectors(settings)
    if vectors.width > 1:
        _warn_of_low_coverage(vectors, sample)
    _warn_of_other_tokens(tokenizer, sample)

    batch_tokens = batch_size(len(words), settings)
    limit = settings.passage_tokens or max(batch_tokens, MIN_PASSAGE_TOKENS)
    examples = cut_examples(examples, limit, bool(settings.batch_sentences))
    steps_per_epoch = min(len(examples), ceil(len(words) / batch_tokens))
    if settings.batch_sentences:
        steps_per_epoch = ceil(len(examples) / settings.batch_sentences)
    return Corpus(
        training,
        dev,
        tokenizer,
        TagSet(tuple(labels)),
        max(len(example.layers) for example in examples),
        Vocabulary.fit(words, settings, vectors),
        examples,
        batch_tokens,
        n_epochs(steps_per_epoch, settings),
    )


def batch_size(tokens_per_epoch: int, settings: Settings) -> int:
    small_batch = max(_MIN_BATCH_TOKENS, tokens_per_epoch // _STEPS_PER_SMALL_EPOCH)
    return min(settings.batch_tokens, small_batch)


def n_epochs(steps_per_epoch: int, settings: Settings) -> int:
    return settings.epochs or max(settings.usual_epochs, ceil(settings.min_steps / steps_per_epoch))


def source_names(documents: Sequence[Document]) -> list[str]:
    return list(dict.fromkeys(d.source.path for d in documents if d.source is not None))


def _annotated(documents: list[Document], role: str) -> list[Document]:
    annotated = [document for document in documents if document.annotated]
    if not any(document.entities for document in annotated):
        raise LaminerError(
            f"There are no entities in {', '.join(source_names(documents)) or 'the documents'}. "
            f"The {role} data needs some: tags such as B-PER in columns, or a list under "
            '"entities" in JSON lines.'
        )
    if skipped := len(documents) - len(annotated):
        logger.warning(f"{skipped:,} {role} document(s) are not annotated, and are left out.")
    return annotated


def _check_labels(labels: Sequence[str], dev: Sequence[Document]) -> None:
    if not labels:
        raise LaminerError("No entity of the training data lines up with tokens. Check offsets.")
    if len(labels) > MAX_LABELS:
        raise LaminerError(
            f"The training data has {len(labels):,} labels, and a model takes at most "
            f"{MAX_LABELS}. Check that the last column holds the tags, or merge rare labels."
        )
    if strange := {entity.label for document in dev for entity in document.entities} - set(labels):
        logger.warning(f"Only the dev data has the label(s) {', '.join(sorted(strange))}.")


def _warn_of_low_coverage(vectors: WordVectors, sample: Sequence[str]) -> None:
    words = [normal_form(word) for word in sample if word.isalpha()]
    if words and (coverage := vectors.lookup(words).any(axis=1).mean()) < _MIN_COVERAGE:
        logger.warning(
            f"The word vectors cover only {coverage:.0%} of the training words. For another "
            "language or field, give --vectors a table made for it, or use --vectors multilingual "
            "for the Latin alphabet, or else --vectors google-bert/bert-base-multilingual-cased"
        )


def _warn_of_other_tokens(tokenizer: TokenizerSettings, sample: Sequence[str]) -> None:
    """Word-segmented Chinese, for one, has tokens that no rule over characters can find."""
    words = [word for word in sample if word.isalpha()]
    pieces = split_text(" ".join(words), tokenizer)
    if len(words) < _MIN_WHOLE_TOKENS * len(pieces):
        logger.warning(
            "The tokenizer cuts raw text finer than the training data is cut. Tag tokenized text "
            "with this model, or train on one character per line."
        )
