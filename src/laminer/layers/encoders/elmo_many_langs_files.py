"""The folders of ELMoForManyLangs (Che et al. 2018), which has German and Dutch among others."""

import json
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

import torch
from torch import Tensor

from laminer.errors import LaminerError, file_errors
from laminer.features.encoder_text import DictionaryText
from laminer.layers.encoders.elmo import Elmo, TokenEncoder, build_stacks

# Published folders name their architecture by a path on the authors' machine, and lack the file.
# The original package has it under both these names.
_PUBLISHED_NAMES = ("cnn_50_100_512_4096_sample.json", "cnn_0_100_512_4096_sample.json")
_PUBLISHED = {
    "encoder": {
        "name": "elmo",
        "n_layers": 2,
        "dim": 4096,
        "projection_dim": 512,
        "cell_clip": 3,
        "proj_clip": 3,
    },
    "token_embedder": {
        "name": "cnn",
        "max_characters_per_token": 50,
        "char_dim": 50,
        "filters": [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]],
        "activation": "relu",
        "n_highway": 2,
        "word_dim": 100,
    },
}
_WORD_MARKS = {"<bos>", "<eos>", "<oov>", "<pad>"}


def is_many_langs(folder: Path) -> bool:
    own_files = ("encoder.pkl", "token_embedder.pkl", "char.dic")
    return any(folder.is_dir() and (folder / name).is_file() for name in own_files)


def read_many_langs(folder: Path) -> Elmo:
    name, architecture = _architecture(folder)
    stored = _read_weights(folder / "token_embedder.pkl") | _read_weights(folder / "encoder.pkl")
    with _damage_named(f"{name} for {folder} is not an architecture of ELMoForManyLangs"):
        elmo = _build(folder, architecture["token_embedder"], architecture["encoder"])
    with _damage_named(f"The weights in {folder} do not fit its dictionaries and {name}"):
        elmo.load_state_dict(_renamed(stored, elmo))
        if stored:
            raise ValueError(f"{min(stored)} is left over")
    return elmo.eval()


def _architecture(folder: Path) -> tuple[str, Any]:
    """The name and content of the file that config.json points to."""
    with _reading(folder / "config.json"):
        given = json.loads((folder / "config.json").read_bytes())["config_path"]
        name = PureWindowsPath(given).name  # which splits at either kind of slash
    for path in (folder / name, folder / given):
        if os.access(path, os.R_OK):
            with _reading(path):
                return name, json.loads(path.read_bytes())
    if name not in _PUBLISHED_NAMES:
        raise LaminerError(
            f"config.json in {folder} names the architecture {given}, which is not there. Copy "
            f"{name} into the folder."
        )
    return name, _PUBLISHED


def _build(folder: Path, embedder: dict[str, Any], lstm: dict[str, Any]) -> Elmo:
    kinds = embedder["name"].lower(), lstm["name"].lower()
    if kinds != ("cnn", "elmo") or not embedder["char_dim"]:
        raise LaminerError(
            f"{folder} has the token_embedder {kinds[0]!r} with char_dim {embedder['char_dim']} "
            f"and the encoder {kinds[1]!r}. Laminer reads only the published kind: 'cnn' over "
            "characters, and 'elmo'."
        )
    length = int(embedder["max_characters_per_token"])
    if length < max(3, *(size for size, _ in embedder["filters"])):
        raise ValueError("max_characters_per_token is too small")
    characters = _read_dictionary(folder / "char.dic", _WORD_MARKS | {"<bow>", "<eow>"})
    words = _read_dictionary(folder / "word.dic", _WORD_MARKS) if embedder["word_dim"] else {}
    text = DictionaryText(
        {"kind": "dictionaries", "token_length": length, "characters": characters, "words": words}
    )
    tokens = TokenEncoder(
        n_characters=len(characters),
        character_width=embedder["char_dim"],
        filters=embedder["filters"],
        n_highways=embedder["n_highway"],
        width=lstm["projection_dim"],
        activation=embedder["activation"],
        n_words=len(words),
        word_width=embedder["word_dim"],
    )
    return Elmo(text, tokens, build_stacks(lstm, use_skip_connections=True))


def _read_dictionary(path: Path, marks: set[str]) -> dict[str, int]:
    """Each line is an entry, a tab and its row. A blank entry is the ideographic space."""
    with _reading(path):
        # Not splitlines(), as some of the characters that it splits at can be entries.
        lines = path.read_bytes().decode("utf-8-sig").rstrip("\r\n").split("\n")
        fields = (line.rpartition("\t") for line in lines)
        rows = {entry or "\u3000": int(row) for entry, _, row in fields}
        if lacking := marks - rows.keys():
            raise ValueError(f"it lacks {min(lacking)}")
        if sorted(rows.values()) != list(range(len(rows))):
            raise ValueError("a row is missing or repeated")
    return rows


def _read_weights(path: Path) -> dict[str, Tensor]:
    with _reading(path), path.open("rb") as file:
        try:
            return dict(torch.load(file, "cpu", weights_only=True))
        except pickle.UnpicklingError as error:  # PyTorch's message advises an unsafe load
            raise ValueError("it is not a file of tensors alone") from error
        except Exception as error:  # a pickle can fail in any way
            raise ValueError("it is cut off, or is not a file of PyTorch's") from error


def _renamed(stored: dict[str, Tensor], elmo: Elmo) -> dict[str, Tensor]:
    """Takes what it uses out of `stored`."""
    weights = {"tokens.embedding.weight": stored.pop("char_emb_layer.embedding.weight")}
    if elmo.tokens.words is not None:
        weights["tokens.words.weight"] = stored.pop("word_emb_layer.embedding.weight")
    for part in ("weight", "bias"):
        weights[f"tokens.projection.{part}"] = stored.pop(f"projection.{part}")
        for i in range(len(elmo.tokens.convolutions)):
            weights[f"tokens.convolutions.{i}.{part}"] = stored.pop(f"convolutions.{i}.{part}")
        for i in range(len(elmo.tokens.gates)):
            transform, carry = stored.pop(f"highways._layers.{i}.{part}").chunk(2)
            weights[f"tokens.transforms.{i}.{part}"] = transform
            weights[f"tokens.gates.{i}.{part}"] = -carry  # 1 - σ(x) = σ(-x)
    for side, direction in enumerate(("forward", "backward")):
        for i in range(elmo.n_outputs - 1):
            ours, theirs = f"stacks.{side}.layers.{i}", f"{direction}_layer_{i}"
            for new, old, forget_offset in [
                ("from_input.weight", "input_linearity.weight", 0),
                ("from_input.bias", "state_linearity.bias", 1),  # which ProjectedLSTM adds itself
                ("from_output.weight", "state_linearity.weight", 0),
            ]:
                entering, forget, candidate, leaving = stored.pop(f"{theirs}.{old}").chunk(4)
                gates = [entering, candidate, forget - forget_offset, leaving]
                weights[f"{ours}.{new}"] = torch.cat(gates)
            weights[f"{ours}.projection.weight"] = stored.pop(f"{theirs}.state_projection.weight")
    return weights


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    with file_errors("read", path), _damage_named(f"{path} is damaged"):
        yield


@contextmanager
def _damage_named(fault: str) -> Iterator[None]:
    try:
        yield
    except LaminerError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RuntimeError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise LaminerError(
            f"{fault} ({' '.join(cause.split())[:200]}). Download the model again."
        ) from error
