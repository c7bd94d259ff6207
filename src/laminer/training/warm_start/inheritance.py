"""The settings that a run takes from the model that it fine-tunes (`--from`)."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from laminer.errors import LaminerError, PathLike
from laminer.settings import PRESETS, resolve_settings
from laminer.settings.presets import FROM_BASE, Settings
from laminer.store.folder import ModelFolder
from laminer.text.tokens import TokenizerSettings

# How the encoder was read by a model that does not name these settings
_ENCODER_IF_ABSENT = {"encoder_context": "document", "use_final_norm": False}
NO_MODEL = "none"
_ASKED_FOR = "?"  # stands for an encoder that the user has yet to name


def open_old_model(model: PathLike | None, revision: str | None) -> ModelFolder | None:
    if model is None and revision is not None:
        raise LaminerError(f"The revision {revision!r} needs a model to fine-tune. Add --from.")
    return None if model is None or model == NO_MODEL else ModelFolder.open(model, revision)


def inherited_tokenizer(old: ModelFolder | None, settings: Settings) -> TokenizerSettings | None:
    return None if old is None or settings.refit_tokenizer else old.manifest.token_rule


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
    if own not in PRESETS or PRESETS[own].has_model_per_corpus:
        raise LaminerError(f"A model of the preset {own} cannot be fine-tuned.")
    if has_encoder := "encoder" in folder.manifest.graphs:
        stored = _ENCODER_IF_ABSENT | stored
    architecture = PRESETS[own].architecture_in(stored)
    # A model folder may be a stranger's: code and other models are loaded only if the user asks.
    inherited = architecture | (FROM_BASE if folder.is_base else {})
    if any(":" in str(name) for name in architecture.get("components", ())):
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
    for key, value in architecture.items():
        if getattr(settings, key, None) != value:
            raise LaminerError(f"The model for --from needs the setting {key} = {value!r}.")
    return own, settings
