"""All that a run learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

from laminer.documents import Document
from laminer.features.lexicon import Lexicon
from laminer.settings.baselines import CollaboNetSettings
from laminer.settings.presets import Settings
from laminer.training.collaboration import prepare_corpora
from laminer.training.corpus import Corpus, prepare_corpus
from laminer.training.examples import Example


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    taught: Sequence[Example] = ()  # labelled by a model, and read a part per epoch
    teacher_texts: Sequence[Document] = ()  # all documents that a model labelled
    lexicon: Lexicon | None = None


def gold_material(
    training: list[Document], dev: list[Document] | None, settings: Settings
) -> Material:
    prepare = prepare_corpora if isinstance(settings, CollaboNetSettings) else prepare_corpus
    return Material(prepare(training, dev, settings))
