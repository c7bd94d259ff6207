"""Character language models on disk: the folder from `laminer pretrain`, and Flair's files."""

import collections
import json
import pickle
import types
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import safetensors.torch
import torch
from torch import Tensor

from laminer.errors import LaminerError
from laminer.features.encoder_text import CharacterText
from laminer.layers.encoders.character_lm import CharacterLM, ContextualStrings

DESCRIPTION = "language-model.json"
WEIGHTS = "language-model.safetensors"
DIRECTIONS = ("forward", "backward")


def read_pretrained(folder: Path) -> ContextualStrings:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format_version"] > 1:
            raise LaminerError(f"{folder} was made by a newer Laminer. Upgrade Laminer.")
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        models = [_model(_under(f"{d}.", weights), "LSTM") for d in DIRECTIONS]
        return ContextualStrings(CharacterText(description["text"]), *models).eval()
    except (OSError, ValueError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise LaminerError(
            f"The language model in {folder} is damaged ({error}). Copy its folder again."
        ) from error


def read_flair(folder: Path) -> ContextualStrings:
    """The folder holds one forward and one backward model, as .pt files of any name."""
    read = [_read_flair_file(path) for path in sorted(folder.glob("*.pt"))]
    if sorted(direction for direction, _, _ in read) != sorted(DIRECTIONS):
        raise LaminerError(
            f"{folder} must hold one forward and one backward language model of Flair's, and has "
            f"{', '.join(direction for direction, _, _ in read)}."
        )
    models = {direction: model for direction, model, _ in read}
    text = CharacterText({"kind": "characters"} | {direction: t for direction, _, t in read})
    return ContextualStrings(text, *(models[direction] for direction in DIRECTIONS)).eval()


def _read_flair_file(path: Path) -> tuple[str, CharacterLM, dict[str, Any]]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if any(name.endswith("constants.pkl") for name in archive.namelist()):
                    raise ValueError("it is TorchScript, which is code")
        stored = torch.load(path, "cpu", _DATA_ONLY_PICKLE, weights_only=False)
        items = stored["dictionary"].item2idx
        text = {
            "characters": {item.decode(): int(index) for item, index in items.items()},
            "opening": str(stored.get("document_delimiter", "\n")),
        }
        model = _model(stored["state_dict"], stored.get("recurrent_type", "LSTM").upper())
        return DIRECTIONS[not stored["is_forward_lm"]], model, text
    except Exception as error:  # a pickle can fail in any way
        raise LaminerError(
            f"{path} is not a character language model saved by Flair: {error}."
        ) from error


def _model(weights: Mapping[str, Tensor], kind: str) -> CharacterLM:
    """The shapes of the weights say all else. The layer that predicts characters is left out."""
    n_characters, character_width = weights["encoder.weight"].shape
    model = CharacterLM(
        n_characters=n_characters,
        character_width=character_width,
        width=weights["rnn.weight_hh_l0"].shape[1],
        n_layers=len(_under("rnn.weight_hh_l", weights)),
        output_width=len(weights["proj.weight"]) if "proj.weight" in weights else None,
        kind=kind,
    )
    model.load_state_dict({k: w for k, w in weights.items() if not k.startswith("decoder.")})
    return model


def _under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): w for k, w in weights.items() if k.startswith(prefix)}


class _Dictionary:
    """Stands in for Flair's class, and only takes its attributes."""


_HARMLESS = {
    ("flair.data", "Dictionary"): _Dictionary,
    ("collections", "OrderedDict"): collections.OrderedDict,
    ("collections", "defaultdict"): collections.defaultdict,
    ("builtins", "int"): int,
    ("__builtin__", "long"): int,
    ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),  # protocol 2 spells bytes so
    ("torch._utils", "_rebuild_tensor_v2"): torch._utils._rebuild_tensor_v2,
    ("torch._utils", "_rebuild_parameter"): lambda tensor, *_: tensor,
}


class _Unpickler(pickle.Unpickler):
    """PyTorch's own safe loader does not read Flair's protocol 4."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _HARMLESS:
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        return _HARMLESS[module, name]


def _load(file: IO[bytes], **options: Any) -> Any:
    return _Unpickler(file, **options).load()


_DATA_ONLY_PICKLE = types.SimpleNamespace(__name__="pickle", Unpickler=_Unpickler, load=_load)
