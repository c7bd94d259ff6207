"""All that a run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from laminer.documents import Document
from laminer.training.corpus import Corpus
from laminer.training.examples import Example


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    taught: Sequence[Example] = ()  # labelled by a model, and read a part per epoch
    teacher_texts: Sequence[Document] = ()  # all documents that a model labelled
