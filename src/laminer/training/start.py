"""The model that a run goes on from (`--from`): its settings, and what becomes of its labels."""

import dataclasses
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from laminer.analysis.mistakes import CORRECT, SPURIOUS, WRONG_TYPE, outcomes
from laminer.errors import LaminerError, PathLike
from laminer.features.passages import batched
from laminer.features.vocabulary import Vocabulary
from laminer.settings import PRESETS, resolve_settings
from laminer.settings.presets import Settings
from laminer.tagging.folder import ModelFolder
from laminer.tagging.runtime import tagger_of
from laminer.training.corpus import Corpus

logger = logging.getLogger(__name__)

# The settings that the stored weights depend on
_SHAPING = re.compile(
    r"\w+_(width|fusion|attention)|use_\w+|n_character_filters|n_heads|components|pairwise_crf"
    r"|encoder_layers|fine_tune_encoder|lower_case_words|vector_scale"
)
_ASKED_FOR = "?"  # stands for an encoder that the user has yet to name
_SAMPLE_CHARACTERS = 300_000
# An old label is replaced if the new data marks this share of its names, of at least this many.
_REPLACED_SHARE, _REPLACED_COUNT = 0.75, 5


@dataclass(frozen=True)
class Start:
    folder: ModelFolder
    sources: Mapping[str, str]  # for a label of the new data, the old one whose weights it takes
    kept: frozenset[str]  # old labels that the old network goes on finding


def settings_from(
    folder: ModelFolder,
    preset: str | None,
    config: PathLike | None,
    overrides: Mapping[str, Any],
    presets: Mapping[str, type[Settings]] = PRESETS,
) -> tuple[str, Settings]:
    """The old model's architecture, with the preset's defaults for how to train it."""
    stored, own = folder.manifest.settings, folder.manifest.preset
    if preset not in (None, own):
        raise LaminerError(f"The model for --from has the preset {own}, not {preset}.")
    if own == "collabonet" or own not in PRESETS:
        raise LaminerError(f"Training cannot go on from a model of the preset {own}.")
    shaping = {key: value for key, value in stored.items() if _SHAPING.fullmatch(key)}
    # A model folder may be a stranger's: code and other models are loaded only if the user asks.
    inherited = dict(shaping)
    if any(":" in str(name) for name in shaping.get("components", ())):
        del inherited["components"]
    has_encoder = "encoder" in folder.manifest.graphs
    if has_encoder and stored.get("encoder") != PRESETS[own].model_fields["encoder"].default:
        inherited["encoder"] = _ASKED_FOR
    elif not has_encoder:
        inherited["encoder"] = "none"
    _, settings = resolve_settings(own, config, overrides, presets, inherited)
    if settings.encoder == _ASKED_FOR:
        raise LaminerError(
            f"The model for --from reads the language model {stored.get('encoder')!r}. Name it "
            "again with --encoder."
        )
    if settings.vectors is not None and "vectors" in settings.model_fields_set:
        raise LaminerError("A model keeps its word vectors. Leave --vectors out with --from.")
    if has_encoder == (settings.encoder == "none"):
        raise LaminerError("--from cannot add or remove a language model. Leave --encoder out.")
    if has_encoder and Path(settings.encoder).name != Path(str(stored.get("encoder"))).name:
        raise LaminerError(
            f"The model for --from was trained on the language model {stored.get('encoder')!r}, "
            f"and cannot read {settings.encoder}."
        )
    for key, value in shaping.items():
        if getattr(settings, key, None) != value:
            raise LaminerError(f"The model for --from needs the setting {key} = {value!r}.")
    return own, settings


def plan_start(folder: ModelFolder, corpus: Corpus, settings: Settings) -> Start:
    """Tag some of the new data with the old model, to see how the two sets of labels relate."""
    annotated = corpus.training
    new = set(corpus.tags.labels).union(*(document.labels or () for document in annotated))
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
    return Start(folder, sources, frozenset(kept))


def extended(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """Old characters and words keep their numbers, and so their trained vectors."""
    characters = "".join(dict.fromkeys(old.characters + new.characters))
    words = tuple(dict.fromkeys(old.frequent_words + new.frequent_words))
    return Vocabulary(characters, words, old.vectors, old.lower_case)
