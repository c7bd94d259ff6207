"""Typed settings, from a preset's defaults, a TOML file and single overrides."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel, ValidationError

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.settings import baselines
from laminer.settings import presets as own

S = TypeVar("S", bound=BaseModel)

DEFAULT_PRESET = "fast"
PRESETS: dict[str, type[own.Settings]] = {
    DEFAULT_PRESET: own.FastSettings,
    "accurate": own.AccurateSettings,
    "amff": own.AmffSettings,
    "multi-context": own.MultiContextSettings,
    "taglm": own.TagLMSettings,
    "bilstm-crf": baselines.BilstmCrfSettings,
    "bilstm-cnn": baselines.BilstmCnnSettings,
    "neural-ner": baselines.NeuralNerSettings,
    "contextual-strings": baselines.ContextualStringsSettings,
    "transformer": baselines.TransformerSettings,
    "collabonet": baselines.CollaboNetSettings,
}
_LISTS = {
    key
    for preset in PRESETS.values()
    for key, field in preset.model_fields.items()
    if get_origin(field.annotation) is list
}


def resolve_settings(
    preset: str | None,
    config: PathLike | None,
    overrides: Mapping[str, Any],
    presets: Mapping[str, type[S]] = PRESETS,  # type: ignore[assignment]
    inherited: Mapping[str, Any] | None = None,
) -> tuple[str, S]:
    """The preset's name and settings. Overrides beat the file, and the file beats what is
    `inherited` from another model, which beats the defaults.
    """
    from_file = _read_toml(config) if config is not None else {}
    named_in_file = from_file.pop("preset", DEFAULT_PRESET)
    preset = preset or str(named_in_file)
    if preset not in presets:
        raise LaminerError(f"There is no preset {preset!r}. Choose from {', '.join(presets)}.")
    try:
        return preset, presets[preset].model_validate(
            {**(inherited or {}), **from_file, **overrides}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise LaminerError(f"{preset} cannot be built: {problem['ctx']['error']}.") from None
        key = str(problem["loc"][0])
        place = "" if key in overrides else f"{config}: "
        if problem["type"] != "extra_forbidden":
            message = f"{key} = {problem['input']!r}: {problem['msg'].lower()}."
        elif close := difflib.get_close_matches(key, presets[preset].model_fields, n=1):
            message = f"{preset} has no setting {key!r}. Did you mean {close[0]!r}?"
        else:
            known = ", ".join(presets[preset].model_fields)
            message = f"{preset} has no setting {key!r}. Its settings are {known}."
        raise LaminerError(place + message) from None


def with_named(settings: Mapping[str, Any] | None, **named: object) -> dict[str, Any]:
    """Overrides, with those that have an argument of their own. None means not given."""
    given = {key: value for key, value in named.items() if value is not None}
    return {**(settings or {}), **given}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE pairs, with values as in TOML except that strings need no quotes and lists no
    brackets.
    """
    values = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise LaminerError(f"--set {assignment}: write KEY=VALUE, as in --set epochs=10.")
        try:
            values[key] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            values[key] = value
        if key in _LISTS and not isinstance(values[key], list):
            items = value.strip("[]").split(",")
            values[key] = [int(item) if item.strip().isdigit() else item.strip() for item in items]
    return values


def _read_toml(path: PathLike) -> dict[str, Any]:
    try:
        with file_errors("read", path):
            return tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise LaminerError(f"{path} is not TOML in UTF-8: {error}.") from None
