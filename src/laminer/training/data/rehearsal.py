"""Rehearsal: the old model labels text for the new network, which so keeps the old labels."""

import dataclasses
from collections.abc import Collection

from laminer.documents import Document
from laminer.settings.presets import Settings
from laminer.training.data.corpus import Corpus
from laminer.training.data.examples import Example, make_examples
from laminer.training.data.pseudo_labels import cut, half_without_spacing, mask_of, with_unknown
from laminer.training.warm_start.plan import WarmStart
from laminer.training.warm_start.resemblance import Resemblance

_FEW_GOLD_TOKENS = 20_000
_SLOWER = 3


def with_rehearsal_rates(settings: Settings, corpus: Corpus, start: WarmStart | None) -> Settings:
    """A run on few texts rehearses too little to undo large steps. So the layers that all labels
    share learn more slowly, and those that score the tags faster.
    """
    is_short = sum(map(len, corpus.examples)) < _FEW_GOLD_TOKENS
    if not (start and start.rehearsed and is_short) or settings.output_learning_rate is not None:
        return settings
    rate = settings.learning_rate
    rates = {"learning_rate": rate / _SLOWER, "output_learning_rate": rate * _SLOWER}
    return settings.model_copy(update=rates)


def with_old_entities(corpus: Corpus, start: WarmStart, settings: Settings) -> Corpus:
    """The old model fills in the labels that the gold data does not mark."""
    marked = frozenset(corpus.tags.labels)
    tagged = start.tagger.tag_many(corpus.training)
    documents = [
        _filled_in(gold, old, start.rehearsed - (marked if gold.labels is None else gold.labels))
        for gold, old in zip(corpus.training, tagged, strict=True)
    ]
    examples = make_examples(documents, corpus.tokenizer, settings.max_nesting, quiet=True)
    in_dev = marked.union(entity.label for document in corpus.dev for entity in document.entities)
    dev = [d if d.labels is not None else dataclasses.replace(d, labels=in_dev) for d in corpus.dev]
    return dataclasses.replace(corpus, examples=cut(examples, settings), dev=dev)


def _filled_in(gold: Document, old: Document, labels: Collection[str]) -> Document:
    taken = {offset for entity in gold.entities for offset in range(entity.start, entity.end)}
    added = [
        e for e in old.entities if e.label in labels and taken.isdisjoint(range(e.start, e.end))
    ]
    marked = None if gold.labels is None else gold.labels.union(labels)
    return dataclasses.replace(gold, entities=(*gold.entities, *added), labels=marked)


def rehearsal_examples(corpus: Corpus, start: WarmStart, settings: Settings) -> list[Example]:
    """The old model calls a party an ORG, and an onion nothing. So its answer does not count for
    words that resemble the names of a new label.
    """
    added = set(corpus.tags.labels).difference(start.folder.manifest.labels)
    resemblance = Resemblance(corpus.training, added, corpus.vocabulary.vectors, corpus.tokenizer)
    examples = make_examples(start.rehearsal, corpus.tokenizer, settings.max_nesting, quiet=True)
    alike = resemblance.of(word for example in examples for word in example.passage.words)

    def trusted(example: Example) -> Example:
        mask = mask_of(example, alike.__contains__)
        for first, stop, label in (chunk for layer in example.layers for chunk in layer):
            mask[first:stop] |= label not in start.rehearsed
        return with_unknown(example, mask)

    return half_without_spacing(cut(list(map(trusted, examples)), settings))
