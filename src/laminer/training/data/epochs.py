"""What each epoch reads: which examples, in which variants, and in which batches."""

from collections.abc import Collection, Sequence
from itertools import accumulate, groupby

import numpy as np

from laminer.features.batches import WindowSettings
from laminer.features.passages import batched
from laminer.settings.presets import Settings
from laminer.text.tokens import Indices
from laminer.training.data.augmentation import Augmenter
from laminer.training.data.collaboration import OwnedExample
from laminer.training.data.corpus import Corpus
from laminer.training.data.examples import Example


class Epochs:
    """Each reads all of the corpus, and the next part of the examples that a teacher labelled."""

    def __init__(
        self,
        corpus: Corpus,
        pseudo_labelled: Sequence[Example],
        settings: Settings,
        n_tokens: int | None = None,
    ) -> None:
        self._corpus, self._settings = corpus, settings
        self._augment = Augmenter([*corpus.examples, *pseudo_labelled], settings)
        order = np.random.default_rng(settings.seed).permutation(len(pseudo_labelled))
        self._pseudo_labelled = [pseudo_labelled[index] for index in order]
        self._n_pseudo_labelled = 0
        if pseudo_labelled:
            n_tokens = n_tokens or settings.taught_tokens
            share = min(n_tokens / sum(map(len, pseudo_labelled)), 1)
            self._n_pseudo_labelled = round(share * len(pseudo_labelled))

    def batches(
        self, epoch: int, generator: np.random.Generator, n_processes: int
    ) -> list[list[Example]]:
        """A step takes one batch per process, and those together have the size that is set."""
        turn = range(epoch * self._n_pseudo_labelled, (epoch + 1) * self._n_pseudo_labelled)
        chosen = [
            *self._corpus.examples,
            *(self._pseudo_labelled[i % len(self._pseudo_labelled)] for i in turn),
        ]
        examples = [self._augment(chosen[i], generator) for i in generator.permutation(len(chosen))]
        if self._settings.batch_sentences:
            size = self._settings.batch_sentences / n_processes
            # Where each corpus has a model of its own, they take their turns one after the other.
            corpora = (list(own) for _, own in groupby(sorted(examples, key=_owner), _owner))
            return [batch for own in corpora for batch in self._of_sentences(own, size, generator)]
        # A batch closes once it reaches its budget, so it overshoots by half an example.
        overshoot = sum(len(e) ** 2 for e in examples) // (2 * sum(map(len, examples)))
        budget = self._corpus.batch_tokens // n_processes - overshoot
        return list(batched(examples, len, max(budget, 1)))

    def _of_sentences(
        self, examples: list[Example], size: float, generator: np.random.Generator
    ) -> list[list[Example]]:
        if not self._settings.group_by_length:
            return list(batched(examples, lambda _: 1, size))
        # An RNN takes a step for each token of a batch's longest sentence.
        blurred = generator.uniform(0.8, 1.2, len(examples)) * list(map(len, examples))
        batches = list(batched((examples[i] for i in blurred.argsort()), lambda _: 1, size))
        return [batches[i] for i in generator.permutation(len(batches))]


def _owner(example: Example) -> int:
    return example.owner if isinstance(example, OwnedExample) else 0


def layers_of(examples: Sequence[Example], n_layers: int) -> Collection[int]:
    """The layers of tags that these examples say anything about."""
    return set(map(_owner, examples)) if isinstance(examples[0], OwnedExample) else range(n_layers)


def chain_lengths(
    examples: Sequence[Example], allowed_openers: np.ndarray, window_settings: WindowSettings
) -> Indices:
    """A chain of the CRF is a row, and goes on wherever an entity does.

    Within a row of several sentences the model has to learn that sentences end entities, which
    helps in raw text, where their ends are only guessed.
    """
    offsets = accumulate(map(len, examples), initial=0)
    starts = np.array(
        [
            offset + window.start
            for offset, example in zip(offsets, examples, strict=False)
            for window in window_settings.rows(example.passage)
        ]
    )
    can_start = np.all(allowed_openers[starts].any(axis=2), axis=1)
    return np.diff(starts[can_start], append=len(allowed_openers))
