"""The model that is fine-tuned (`--from`), and what becomes of its labels."""

import dataclasses
import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from laminer.analysis.mistakes import CORRECT, SPURIOUS, WRONG_TYPE, outcomes
from laminer.documents import Document
from laminer.features.passages import batched
from laminer.features.vocabulary import Vocabulary
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of

logger = logging.getLogger(__name__)

_SAMPLE_CHARACTERS = 300_000
# An old label is replaced if the new data marks this share of its names, of at least this many.
_REPLACED_SHARE, _REPLACED_COUNT = 0.75, 5


@dataclass(frozen=True)
class WarmStart:
    folder: ModelFolder
    sources: Mapping[str, str]  # for a label of the new data, the old one whose weights it takes
    kept: frozenset[str]  # old labels that the old network still finds


def plan_start(
    folder: ModelFolder, annotated: Sequence[Document], labels: Sequence[str], settings: Settings
) -> WarmStart:
    """Tag some of the new data with the old model, to see how the two sets of labels relate."""
    new = set(labels).union(*(document.labels or () for document in annotated))
    stride = 1 + sum(len(document.text) for document in annotated) // _SAMPLE_CHARACTERS
    sample = next(batched(annotated[::stride], lambda d: len(d.text), _SAMPLE_CHARACTERS), [])
    sample = [dataclasses.replace(document, labels=None) for document in sample]
    old_for: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    found, marked = Counter[str](), Counter[str]()
    for outcome in outcomes(sample, tagger_of(folder).tag_many(sample)):
        old = outcome.predicted.label if outcome.predicted else None
        if outcome.gold:
            old_for[outcome.gold.label][old if outcome.kind in (CORRECT, WRONG_TYPE) else None] += 1
        if old:
            found[old] += 1
            marked[old] += outcome.kind != SPURIOUS

    in_network = folder.manifest.labels
    likeliest = {label: counts.most_common(1)[0][0] for label, counts in old_for.items()}
    sources = {label: old for label, old in likeliest.items() if old and old in in_network}
    sources |= {label: label for label in in_network}
    unannotated = set(folder.manifest.all_labels) - new
    replaced = {
        label
        for label in unannotated
        if marked[label] >= max(_REPLACED_COUNT, _REPLACED_SHARE * found[label])
        and settings.keep_old_labels == "unmarked"
    }
    # What only an earlier network knows is not in the weights that this run starts from.
    kept = (unannotated - replaced) | (new & set(folder.manifest.all_labels) - set(in_network))
    kept = set() if settings.keep_old_labels == "none" else kept
    if replaced:
        logger.info(
            f"The new data marks the names of {', '.join(sorted(replaced))} with its own labels, "
            "which replace them. To keep both, add --set keep_old_labels=all."
        )
    if kept:
        logger.info(
            f"The old network stays in the model to find {', '.join(sorted(kept))}, which adds its "
            "time to tagging. To do without, add --set keep_old_labels=none."
        )
    return WarmStart(folder, sources, frozenset(kept))


def extended(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """Old characters and words keep their numbers, and so their trained vectors."""
    characters = "".join(dict.fromkeys(old.characters + new.characters))
    words = tuple(dict.fromkeys(old.frequent_words + new.frequent_words))
    return Vocabulary(characters, words, old.vectors, old.lower_case)
