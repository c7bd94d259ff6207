"""CollaboNet's data: each corpus, told by its set of labels, gets a layer of tags of its own."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.settings.presets import Settings
from laminer.text.tagset import TagSet
from laminer.training.data.corpus import Corpus, prepare_corpus
from laminer.training.data.examples import Example


@dataclass(frozen=True)
class OwnedExample(Example):
    owner: int = 0

    def allowed_tags(self, tags: TagSet, n_layers: int) -> NDArray[np.bool_]:
        """Of the other corpora's layers nothing is known."""
        allowed = np.ones((len(self), n_layers, len(tags)), bool)
        own = Example(self.passage, self.layers, self.unknown, None)
        allowed[:, self.owner] = own.allowed_tags(tags, 1)[:, 0]
        return allowed


def prepare_corpora(
    training: list[Document], dev: list[Document] | None, settings: Settings
) -> Corpus:
    training = _with_labels_of_their_files(training)
    if len({document.labels for document in training if document.annotated}) < 2:
        raise LaminerError(
            "This preset trains a model for each set of labels, and needs two or more. Give it "
            "files that mark different labels."
        )
    corpus = prepare_corpus(training, dev and _with_labels_of_their_files(dev), settings)
    kinds = list(dict.fromkeys(example.labels for example in corpus.examples))
    examples: list[Example] = [
        OwnedExample(e.passage, e.layers, e.unknown, e.labels, e.document, kinds.index(e.labels))
        for e in corpus.examples
    ]
    return dataclasses.replace(corpus, examples=examples, n_layers=len(kinds))


def _with_labels_of_their_files(documents: list[Document]) -> list[Document]:
    def file(document: Document) -> str | None:
        return document.source.path if document.source else None

    used: defaultdict[str | None, set[str]] = defaultdict(set)
    for document in documents:
        used[file(document)].update(entity.label for entity in document.entities)
    return [
        d if d.labels is not None else dataclasses.replace(d, labels=frozenset(used[file(d)]))
        for d in documents
    ]
