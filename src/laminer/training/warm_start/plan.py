"""The model that is fine-tuned (`--from`), and what becomes of its labels."""

import dataclasses
import gzip
import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from laminer.analysis.mistakes import SPURIOUS, name_key, outcomes
from laminer.documents import Document
from laminer.features.passages import batched
from laminer.features.vocabulary import Vocabulary
from laminer.settings.presets import Settings
from laminer.store.catalogue import DEFAULT_MODEL, DEFAULT_VECTORS, OPEN_TEXT
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.tagger import Tagger
from laminer.text.tokens import split_text
from laminer.training.warm_start.resemblance import Resemblance

logger = logging.getLogger(__name__)

_SAMPLE_CHARACTERS = 300_000
_REHEARSED_CHARACTERS = 2_000_000  # of the user's own unlabelled text
# A new label starts from old ones if they cover this share of its entities.
_SOURCE_SHARE = 0.25
# An old label can be replaced if the new data marks this share of its names, of at least this many.
_REPLACED_SHARE, _REPLACED_COUNT = 0.75, 5
_ALIKE_SHARE = 0.5  # of its names in other text, which must resemble the new labels' names
_REHEARSED_NAMES = 20  # mentions of names that it was trained on, without which a label would fade


@dataclass(frozen=True)
class WarmStart:
    folder: ModelFolder
    tagger: Tagger
    # For a label of the new network, the share that each old label has in its first weights
    sources: Mapping[str, Mapping[str, float]]
    kept: frozenset[str]  # old labels that the old network still finds
    replaced: frozenset[str] = frozenset()
    rehearsed: frozenset[str] = frozenset()  # old labels that the new network goes on learning
    rehearsal: Sequence[Document] = ()  # other text, as the old model labels it

    def summary(self, labels: Collection[str]) -> str:
        """What a new network with these labels has made of the old ones."""
        old = set(self.folder.manifest.all_labels)
        if self.folder.is_base and not self.rehearsed | self.kept:
            return ""
        fates = {
            "Kept {}.": old.intersection(labels) - self.kept,
            "Kept {} in a second network.": self.kept,
            "The new labels replace {}.": self.replaced,
            "Dropped {}, as asked.": old.difference(labels, self.kept, self.replaced),
        }
        return " ".join(fate.format(_listed(own)) for fate, own in fates.items() if own)


def plan_start(
    folder: ModelFolder,
    annotated: Sequence[Document],
    labels: Sequence[str],
    settings: Settings,
    texts: Sequence[Document] | None = None,
) -> WarmStart:
    """Tag some of the new data with the old model, to see how the two sets of labels relate.

    Old labels are rehearsed on `texts` and on the bundled text, or not at all if `texts` is None.
    """
    tagger, in_network = tagger_of(folder), set(folder.manifest.labels)
    sample = _sample(annotated, _SAMPLE_CHARACTERS)
    sample = [dataclasses.replace(document, labels=None) for document in sample]
    old_for: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    new_for: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for outcome in outcomes(sample, tagger.tag_many(sample)):
        old = outcome.predicted.label if outcome.predicted else None
        if outcome.gold:
            old_for[outcome.gold.label][old] += 1
        if old:
            new_for[old][None if outcome.kind == SPURIOUS else outcome.entity.label] += 1
    sources = {label: own for label, n in old_for.items() if (own := _shares(n, in_network))}
    if folder.is_base:  # its labels are only starting points, whatever their names
        sources = {label: {label: 1.0} for label in in_network - old_for.keys()} | sources
    else:
        sources |= {label: {label: 1.0} for label in in_network}
    if settings.keep_old_labels == "none":
        return WarmStart(folder, tagger, sources, frozenset())

    old_labels = set(folder.manifest.all_labels)
    new = set(labels).union(*(document.labels or () for document in annotated))
    others = [] if new == old_labels else list(tagger.tag_many(_other_text(folder, texts)))
    replaced = {
        label
        for label in old_labels - new
        if settings.keep_old_labels == "unmarked"
        and _is_relabelled(label, new_for[label], sample, others, folder)
    }
    rehearsed: set[str] = set()
    if texts is not None and settings.rehearse and others:
        rehearsed = _well_attested(folder, others) & in_network - replaced
    # What only an earlier network knows is not in the weights that this run starts from.
    kept = (old_labels - new - replaced - rehearsed) | (new & old_labels - in_network)
    if replaced:
        logger.info(
            f"The new data marks the names of {_listed(replaced)} with its own labels, which "
            "replace them. To keep both, add --set keep_old_labels=all."
        )
    if kept:
        remedy = "To do without, add --set keep_old_labels=none."
        if texts is not None and settings.rehearse and kept & in_network:
            remedy = "For one network, add --unlabelled with text like the old model's."
        logger.info(
            f"The old network stays in the model to find {_listed(kept)}, which adds its time to "
            f"tagging. {remedy}"
        )
    fates = frozenset(kept), frozenset(replaced), frozenset(rehearsed)
    return WarmStart(folder, tagger, sources, *fates, others if rehearsed else ())


def _sample(documents: Sequence[Document], n_characters: int) -> list[Document]:
    stride = 1 + sum(len(document.text) for document in documents) // n_characters
    return next(batched(documents[::stride], lambda d: len(d.text), n_characters), [])


def _shares(counts: Counter[str | None], labels: Collection[str]) -> dict[str, float]:
    own = {label: count for label, count in counts.items() if label and label in labels}
    total = sum(own.values())
    return {k: n / total for k, n in own.items()} if total >= _SOURCE_SHARE * counts.total() else {}


def _is_english(folder: ModelFolder) -> bool:
    """As far as its word vectors tell."""
    return set(folder.manifest.vectors_name.split("+")) <= {DEFAULT_MODEL, DEFAULT_VECTORS}


def _other_text(folder: ModelFolder, texts: Sequence[Document] | None) -> list[Document]:
    """A language model would take longer over this than over the training data."""
    if "encoder" in folder.manifest.graphs:
        return []
    documents = _sample(texts or (), _REHEARSED_CHARACTERS)
    if _is_english(folder):
        passages = gzip.decompress(OPEN_TEXT.read_bytes()).decode().split("\n\n")
        documents += map(Document, passages)
    return documents


def _is_relabelled(
    label: str,
    marked_as: Counter[str | None],
    annotated: Sequence[Document],
    others: Sequence[Document],
    folder: ModelFolder,
) -> bool:
    """In text about politics most organisations are parties, and yet PARTY is no name for ORG. So
    the new labels must also fit what the old label finds elsewhere, or be another spelling of it.
    """
    if marked_as.total() - marked_as[None] < max(
        _REPLACED_COUNT, _REPLACED_SHARE * marked_as.total()
    ):
        return False
    successors = {new for new in marked_as if new}
    if any(new.casefold().startswith(label.casefold()) for new in successors):
        return True
    tokenizer = folder.manifest.token_rule
    names = [e.text for document in others for e in document.entities if e.label == label]
    if len(names) < _REHEARSED_NAMES:  # then only a match without exception is clear
        return not marked_as[None] and marked_as.total() >= 2 * _REPLACED_COUNT
    words = [split_text(name, tokenizer).words for name in names]
    resemblance = Resemblance(annotated, successors, folder.vectors(), tokenizer)
    alike = resemblance.of(word for own in words for word in own)
    return sum(not alike.isdisjoint(own) for own in words) >= _ALIKE_SHARE * len(words)


def _well_attested(folder: ModelFolder, documents: Iterable[Document]) -> set[str]:
    """The labels that this text can rehearse. In text from another field, a model finds few of
    the names that it knows, and its other entities are mostly mistakes.
    """
    if folder.bundled and _is_english(folder):
        return set(folder.manifest.labels)
    names = folder.names() or set()
    counts = Counter(e.label for d in documents for e in d.entities if name_key(e.text) in names)
    return {label for label, count in counts.items() if count >= _REHEARSED_NAMES}


def _listed(labels: Iterable[str]) -> str:
    return ", ".join(sorted(labels))


def extended(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """Old characters and words keep their numbers, and so their trained vectors."""
    characters = "".join(dict.fromkeys(old.characters + new.characters))
    words = tuple(dict.fromkeys(old.frequent_words + new.frequent_words))
    return Vocabulary(characters, words, old.vectors, old.lower_case)
