"""Fresh variants of the examples in each epoch, so that context is learned and not just names."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from laminer.features.passages import Passage
from laminer.settings.presets import Settings
from laminer.text.schemes import Chunk
from laminer.text.tokens import UNKNOWN_SPACE, Indices
from laminer.training.data.examples import Example

_Pool = tuple[str, frozenset[str]]  # a label, and all that were annotated beside it


def without_impossible(settings: Settings) -> Settings:
    """A frozen language model reads each text once, so then the words must stay as they are."""
    if settings.encoder == "none" or settings.fine_tune_encoder:
        return settings
    unchanged = dict.fromkeys(["swap_names_prob", "capitals_prob", "lower_case_prob"], 0.0)
    return settings.model_copy(update=unchanged)


class Augmenter:
    def __init__(self, examples: Sequence[Example], settings: Settings) -> None:
        self._settings = without_impossible(settings)
        chunks = [list(_plain_chunks(example)) for example in examples]
        self._labels = frozenset(chunk.label for own in chunks for chunk in own)
        # The distinct names of each pool, with the white space between their words
        names: defaultdict[_Pool, dict[tuple[str, ...], Indices]] = defaultdict(dict)
        for example, own in zip(examples, chunks, strict=True):
            words, spacing = example.passage.words, example.passage.spacing
            for start, end, label in own:
                pool = names[self._pool(example, label)]
                pool.setdefault(tuple(words[start:end]), spacing[start + 1 : end])
        self._names = {pool: list(found.items()) for pool, found in names.items()}

    def _pool(self, example: Example, label: str) -> _Pool:
        """A corpus that lacks a label puts some of that label's names under its own: "Russian" as
        a place, for want of MISC. So its names are not lent to a corpus with other labels.
        """
        return label, self._labels if example.labels is None else self._labels & example.labels

    def __call__(self, example: Example, generator: np.random.Generator) -> Example:
        settings = self._settings
        example = self._swap_names(example, generator)
        passage = example.passage
        words, spacing = list(passage.words), passage.spacing
        if generator.random() < settings.lower_case_prob:
            words = [word.lower() for word in words]
        for start, end in pairwise([*passage.sentence_starts, len(words)]):
            if generator.random() < settings.capitals_prob:
                words[start:end] = [word.upper() for word in words[start:end]]
        if generator.random() < settings.hide_spacing_prob:
            spacing = np.full_like(spacing, UNKNOWN_SPACE)
        passage = dataclasses.replace(passage, words=words, spacing=spacing)
        return dataclasses.replace(example, passage=passage)

    def _swap_names(self, example: Example, generator: np.random.Generator) -> Example:
        """Replace some names by others of their label, the same way throughout the passage."""
        passage = example.passage
        choices: dict[tuple[str, ...], int | None] = {}
        words: list[str] = []
        spacing = []
        growth = np.zeros(len(passage) + 1, np.int64)
        copied = 0
        for start, end, label in _plain_chunks(example):
            key = (label, *passage.words[start:end])
            names = self._names[self._pool(example, label)]
            if key not in choices:
                swap = generator.random() < self._settings.swap_names_prob
                choices[key] = int(generator.integers(len(names))) if swap else None
            if (choice := choices[key]) is None:
                continue
            name, inner_spacing = names[choice]
            if passage.spacing[start] == UNKNOWN_SPACE:
                inner_spacing = np.full_like(inner_spacing, UNKNOWN_SPACE)
            words += [*passage.words[copied:start], *name]
            spacing += [passage.spacing[copied : start + 1], inner_spacing]
            growth[end] = len(name) - (end - start)
            copied = end
        if not copied:
            return example
        moved = (np.arange(len(growth)) + growth.cumsum()).tolist()

        def move(chunks: list[Chunk]) -> list[Chunk]:
            return [Chunk(moved[start], moved[end], label) for start, end, label in chunks]

        swapped = Passage(
            words + passage.words[copied:],
            np.concatenate([*spacing, passage.spacing[copied:]]),
            [moved[start] for start in passage.sentence_starts],
            [moved[start] for start in passage.block_starts],
        )
        layers = [move(layer) for layer in example.layers]
        return dataclasses.replace(
            example, passage=swapped, layers=layers, unknown=move(example.unknown)
        )


def _plain_chunks(example: Example) -> Iterator[Chunk]:
    """Outermost entities that overlap no other and hold no sentence boundary."""
    others = [*example.unknown, *(chunk for layer in example.layers[1:] for chunk in layer)]
    taken = {token for start, end, _ in others for token in range(start, end)}
    boundaries = set(example.passage.sentence_starts)
    for chunk in example.layers[0] if example.layers else ():
        tokens = range(chunk.start, chunk.end)
        if taken.isdisjoint(tokens) and boundaries.isdisjoint(tokens[1:]):
            yield chunk
