"""The settings that a run takes from the model that it goes on from (`--from`)."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from laminer.errors import LaminerError, PathLike
from laminer.settings import PRESETS, resolve_settings
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder

# The settings that the stored weights depend on
_SHAPING = re.compile(
    r"\w+_(width|fusion|attention)|use_\w+|n_character_filters|n_heads|components|pairwise_crf"
    r"|encoder_layers|encoder_context|fine_tune_encoder|lower_case_words|vector_scale"
)
# How a model's encoder was read if its manifest is older than these settings
_RELEASED_ENCODER = {"encoder_context": "document", "use_final_norm": False}
_ASKED_FOR = "?"  # stands for an encoder that the user has yet to name


def settings_from(
    folder: ModelFolder | None,
    preset: str | None,
    config: PathLike | None,
    overrides: Mapping[str, Any],
    presets: Mapping[str, type[Settings]] = PRESETS,
) -> tuple[str, Settings]:
    """The architecture of any old model, with the preset's defaults for how to train it."""
    if folder is None:
        return resolve_settings(preset, config, overrides, presets)
    stored, own = folder.manifest.settings, folder.manifest.preset
    if preset not in (None, own):
        raise LaminerError(f"The model for --from has the preset {own}, not {preset}.")
    if own == "collabonet" or own not in PRESETS:
        raise LaminerError(f"Training cannot go on from a model of the preset {own}.")
    if has_encoder := "encoder" in folder.manifest.graphs:
        stored = _RELEASED_ENCODER | stored
    shaping = {key: value for key, value in stored.items() if _SHAPING.fullmatch(key)}
    # A model folder may be a stranger's: code and other models are loaded only if the user asks.
    inherited = dict(shaping)
    if any(":" in str(name) for name in shaping.get("components", ())):
        del inherited["components"]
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
