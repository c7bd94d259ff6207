"""All that a run learns from."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from laminer.documents import Document
from laminer.features.lexicon import Lexicon
from laminer.formats.phrases import read_phrases
from laminer.settings.baselines import CollaboNetSettings
from laminer.settings.presets import Settings
from laminer.tagging.folder import ModelFolder
from laminer.text.tokens import TokenRule
from laminer.training.collaboration import prepare_corpora
from laminer.training.corpus import Corpus, prepare_corpus
from laminer.training.examples import Example
from laminer.training.start import Start, extended, plan_start


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    taught: Sequence[Example] = ()  # labelled by a model, and read a part per epoch
    teacher_texts: Sequence[Document] = ()  # all documents that a model labelled
    lexicon: Lexicon | None = None
    start: Start | None = None


def gold_material(
    training: list[Document],
    dev: list[Document] | None,
    settings: Settings,
    old: ModelFolder | None = None,
) -> Material:
    if old is None:
        prepare = prepare_corpora if isinstance(settings, CollaboNetSettings) else prepare_corpus
        corpus = prepare(training, dev, settings)
        return Material(corpus, lexicon=read_lexicon(settings, corpus.rule))
    vocabulary = old.vocabulary()
    corpus = prepare_corpus(training, dev, settings, vocabulary.vectors)
    corpus = dataclasses.replace(corpus, vocabulary=extended(vocabulary, corpus.vocabulary))
    lexicon = read_lexicon(settings, corpus.rule) or old.lexicon()
    return Material(corpus, lexicon=lexicon, start=plan_start(old, corpus.training, settings))


def read_lexicon(settings: Settings, rule: TokenRule) -> Lexicon | None:
    if not settings.lexicon:
        return None
    return Lexicon.build(read_phrases(settings.lexicon), rule, settings.partial_matches)
