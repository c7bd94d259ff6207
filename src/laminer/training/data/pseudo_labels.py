"""Examples that a model or a rule labelled, beside the gold ones."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray

from laminer.documents import Entity
from laminer.settings.presets import Settings
from laminer.text.alignment import covered_tokens
from laminer.text.schemes import Chunk
from laminer.text.tagset import TagSet
from laminer.text.tokens import UNKNOWN_SPACE, Tokens
from laminer.training.data.corpus import MIN_PASSAGE_TOKENS, Corpus, batch_size, n_epochs
from laminer.training.data.examples import Example, cut_examples

Mask = NDArray[np.bool_]  # over the tokens of an example

_MIN_EPOCH_TOKENS = 8000


def mask_of(example: Example, is_chosen: Callable[[str], bool]) -> Mask:
    return np.fromiter(map(is_chosen, example.passage.words), bool, len(example))


def with_unknown(example: Example, mask: Mask) -> Example:
    """The masked tokens may have any tag, and so may those of any entity that touches them."""
    mask, layers = mask.copy(), []
    for layer in example.layers:
        doubtful = {chunk for chunk in layer if mask[chunk.start : chunk.end].any()}
        layers.append([chunk for chunk in layer if chunk not in doubtful])
        for start, end, _ in doubtful:
            mask[start:end] = True
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    unknown = [Chunk(start, end, "") for start, end in edges.tolist()]
    return dataclasses.replace(example, layers=layers, unknown=example.unknown + unknown)


def with_doubts(
    example: Example, candidates: Sequence[Entity], tokens: Tokens, mask: Mask | None = None
) -> Example:
    """Outside the example's own entities, the candidates and masked tokens may have any tag."""
    mask = np.zeros(len(example), bool) if mask is None else mask.copy()
    for (start, end, _), _ in covered_tokens(candidates, tokens):
        mask[start:end] = True
    for start, end, _ in (chunk for layer in example.layers for chunk in layer):
        mask[start:end] = False
    return with_unknown(example, mask)


def half_without_spacing(examples: Sequence[Example]) -> list[Example]:
    """Otherwise the white space alone would tell raw text from tokenized gold data."""

    def hidden(example: Example) -> Example:
        spacing = np.full(len(example), UNKNOWN_SPACE)
        return dataclasses.replace(
            example, passage=dataclasses.replace(example.passage, spacing=spacing)
        )

    return [hidden(example) if i % 2 else example for i, example in enumerate(examples)]


def cut(examples: Sequence[Example], settings: Settings) -> list[Example]:
    limit = settings.passage_tokens or MIN_PASSAGE_TOKENS
    return cut_examples(examples, limit, bool(settings.batch_sentences))


def resized(
    corpus: Corpus, pseudo_labelled: Sequence[Example], labels: Collection[str], settings: Settings
) -> tuple[Corpus, int]:
    """The corpus with further labels and a schedule for the longer epochs, and the number of
    pseudo-labelled tokens in each epoch. These must not drown a small gold set.
    """
    n_gold, available = (sum(map(len, own)) for own in (corpus.examples, pseudo_labelled))
    n_pseudo = min(available, settings.taught_tokens, max(n_gold, _MIN_EPOCH_TOKENS))
    batch_tokens = batch_size(n_gold + n_pseudo, settings)
    corpus = dataclasses.replace(
        corpus,
        tags=TagSet(tuple(sorted({*labels, *corpus.tags.labels}))),
        n_layers=max(len(example.layers) for example in (*corpus.examples, *pseudo_labelled)),
        batch_tokens=batch_tokens,
        epochs=n_epochs(ceil((n_gold + n_pseudo) / batch_tokens), settings),
    )
    return corpus, n_pseudo
