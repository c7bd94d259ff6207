"""Matches of phrases and patterns as training data. What no rule matches is unknown.

A network that saw only matches would learn that everything is an entity. So tokens count as "no
entity" unless something speaks for them: they resemble the matches, or the model that is
fine-tuned takes them for an entity of that kind.
"""

import dataclasses
import logging
from collections import Counter
from collections.abc import Collection, Sequence

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger
from laminer.text.tokens import tokenize
from laminer.training.data.examples import Example, make_examples
from laminer.training.data.pseudo_labels import cut, mask_of, with_doubts
from laminer.training.data.training_data import TrainingData, prepare_data, with_pseudo_labelled
from laminer.training.semi_supervised.expansion import expanded
from laminer.training.warm_start.resemblance import Resemblance

logger = logging.getLogger(__name__)

_CANDIDATE_SCORE = 0.05
_RELATED_SHARE = 0.15  # of a label's matches, that an old label must cover to be of its kind
_USUAL_SHAPE = 0.8
_ALWAYS_READ = 8  # examples, as the parts of a run expect some that are in every epoch


def matches(texts: Sequence[Document], rules: TagOptions) -> list[Document]:
    """The texts with what the rules match in them."""
    labels = frozenset(label for recognizer in rules.recognizers for label in recognizer.labels)
    tagged = Tagger([]).tag_many(texts, rules)
    documents = [dataclasses.replace(document, labels=labels) for document in tagged]
    counts = Counter(entity.label for document in documents for entity in document.entities)
    if not counts:
        raise LaminerError(
            "No phrase or pattern matches the unlabelled text. Try them with `laminer tag`, and "
            "add some that occur in it."
        )
    logger.info(f"The rules match {', '.join(f'{counts[k]:,} {k}' for k in sorted(labels))}.")
    return documents


def weakly_labelled(
    matched: list[Document], dev: list[Document] | None, settings: Settings, old: ModelFolder | None
) -> TrainingData:
    """A tenth of the matches would make a dev set that rewards learning the rules by heart."""
    with_matches = [document for document in matched if document.entities]
    data = prepare_data(with_matches, dev, settings.model_copy(update={"dev_share": 0.0}), old)
    examples = weak_examples(data, matched, settings)
    own = [example for example in examples if any(example.layers)][:_ALWAYS_READ]
    data = dataclasses.replace(data, corpus=dataclasses.replace(data.corpus, examples=own))
    return with_pseudo_labelled(data, examples, matched, (), settings)


def weak_examples(
    data: TrainingData, matched: Sequence[Document], settings: Settings
) -> list[Example]:
    corpus, labels = data.corpus, {e.label for document in matched for e in document.entities}
    candidates = _candidates(data, matched, labels)
    resemblance = Resemblance(matched, labels, corpus.vocabulary.vectors, corpus.tokenizer)
    by_label = resemblance.by_label(w for d in matched for w in tokenize(d, corpus.tokenizer).words)
    documents, alike = expanded(matched, candidates, by_label), set().union(*by_label.values())
    examples = make_examples(documents, corpus.tokenizer, settings.max_nesting, quiet=True)
    shapes = _usual_shapes(matched) if not any(candidates) else set()

    def weakened(example: Example) -> Example:
        mask = mask_of(example, lambda word: word in alike or _shape(word) in shapes)
        tokens = tokenize(documents[example.document], corpus.tokenizer)
        return with_doubts(example, candidates[example.document], tokens, mask)

    return cut(list(map(weakened, examples)), settings)


def _candidates(
    data: TrainingData, matched: Sequence[Document], labels: Collection[str]
) -> list[Sequence[Entity]]:
    """For each text, the old model's entities of the kinds that it takes the matches for,
    under the labels of those matches.
    """
    if (start := data.start) is None:
        return [()] * len(matched)
    shares = sorted(
        (share, old, label)
        for label in labels
        for old, share in start.sources.get(label, {}).items()
    )
    related = {old: label for share, old, label in shares if share >= _RELATED_SHARE}
    tagged = start.tagger.tag_many(matched, labels=related.keys(), min_score=_CANDIDATE_SCORE)
    return [[dataclasses.replace(e, label=related[e.label]) for e in d.entities] for d in tagged]


def _usual_shapes(matched: Sequence[Document]) -> set[str]:
    """Names and numbers are often too rare to have a word vector that could show a resemblance."""
    counts = Counter((e.label, _shape(e.text)) for document in matched for e in document.entities)
    totals = Counter(label for label, _ in counts.elements())
    return {s for (label, s), n in counts.items() if s and n >= _USUAL_SHAPE * totals[label]}


def _shape(text: str) -> str:
    return "number" if any(map(str.isdigit, text)) else "name" if text[:1].isupper() else ""
