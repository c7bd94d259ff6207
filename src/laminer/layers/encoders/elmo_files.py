"""ELMo's published files: options.json and weights in HDF5, which multiply from the right."""

import json
from pathlib import Path
from typing import Any

import h5py
import torch
from torch import Tensor

from laminer.errors import LaminerError
from laminer.features.encoder_text import ByteText
from laminer.layers.encoders.elmo import Elmo, TokenEncoder, build_stacks


def read_elmo(folder: Path) -> Elmo:
    options, weights = (sorted(folder.glob(name)) for name in ("*options.json", "*weights*.hdf5"))
    if len(options) != 1 or len(weights) != 1:
        raise LaminerError(f"{folder} must hold one *options.json and one *weights*.hdf5 for ELMo.")
    try:
        elmo = build_elmo(json.loads(options[0].read_text("utf-8-sig")))
        with h5py.File(weights[0]) as stored:
            elmo.load_state_dict(_renamed(stored, elmo))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise LaminerError(
            f"{options[0].name} and {weights[0].name} in {folder} are damaged or do not belong "
            f"together ({' '.join(str(error).split())[:200]}). Download them again."
        ) from error
    return elmo.eval()


def build_elmo(options: dict[str, Any]) -> Elmo:
    characters, lstm = options["char_cnn"], options["lstm"]
    tokens = TokenEncoder(
        n_characters=261,  # the bytes and five marks
        character_width=characters["embedding"]["dim"],
        filters=characters["filters"],
        n_highways=characters["n_highway"],
        width=lstm["projection_dim"],
        activation=characters["activation"],
    )
    text = ByteText({"kind": "bytes", "token_length": characters["max_characters_per_token"]})
    return Elmo(text, tokens, build_stacks(lstm, use_skip_connections=lstm["use_skip_connections"]))


def _renamed(stored: Any, elmo: Elmo) -> dict[str, Tensor]:
    def read(name: str) -> Tensor:
        return torch.from_numpy(stored[name][...])

    weights = {
        "tokens.embedding.weight": read("char_embed"),
        "tokens.projection.weight": read("CNN_proj/W_proj").T,
        "tokens.projection.bias": read("CNN_proj/b_proj"),
    }
    for i in range(len(elmo.tokens.convolutions)):
        weights[f"tokens.convolutions.{i}.weight"] = read(f"CNN/W_cnn_{i}")[0].permute(2, 1, 0)
        weights[f"tokens.convolutions.{i}.bias"] = read(f"CNN/b_cnn_{i}")
    for i in range(len(elmo.tokens.gates)):
        # Despite its name, "carry" is the gate of the transformed branch.
        for ours, theirs in (("transforms", "transform"), ("gates", "carry")):
            weights[f"tokens.{ours}.{i}.weight"] = read(f"CNN_high_{i}/W_{theirs}").T
            weights[f"tokens.{ours}.{i}.bias"] = read(f"CNN_high_{i}/b_{theirs}")
    for direction in range(2):
        for i in range(elmo.n_outputs - 1):
            ours = f"stacks.{direction}.layers.{i}"
            theirs = f"RNN_{direction}/RNN/MultiRNNCell/Cell{i}/LSTMCell"
            from_input, from_output = read(f"{theirs}/W_0").T.chunk(2, dim=1)
            weights[f"{ours}.from_input.weight"] = from_input
            weights[f"{ours}.from_input.bias"] = read(f"{theirs}/B")
            weights[f"{ours}.from_output.weight"] = from_output
            weights[f"{ours}.projection.weight"] = read(f"{theirs}/W_P_0").T
    return weights
