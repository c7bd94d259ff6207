"""A Hugging Face encoder, cut to the layers that are used."""

import copy
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from laminer.errors import LaminerError
from laminer.features.encoder_text import MAX_WINDOW_PIECES, EncoderText
from laminer.features.passages import Passage
from laminer.layers.encoders.encoder import Encoder
from laminer.settings.presets import Settings
from laminer.text.tokens import TokenizerSettings, split_text

# ONNX keeps a graph and its weights in one message of at most 2 GB.
_MAX_PARAMETERS = 500_000_000
_KNOWN_TO_EXPORT = ("bert", "modernbert", "roberta", "xlm-roberta")
# These kinds normalise only their last layer's states; the others' grow with depth.
_FINAL_NORMS = {
    "eurobert": "norm",
    "megatron-bert": "encoder.ln",
    "modernbert": "final_norm",
    "roberta-prelayernorm": "LayerNorm",
    "xlm-roberta-xl": "encoder.LayerNorm",
}


class Transformer(Encoder):
    """A word's vector is the mean, over the chosen layers and over its pieces, of their states."""

    n_outputs = 1
    _rounds = False

    def __init__(
        self, model: Any, text: EncoderText, layers: Sequence[int], norm: str | None = None
    ) -> None:
        """`norm` names the part of `model` that brings lower layers to the last one's scale."""
        super().__init__()
        self.model, self.text, self.layers, self.norm = model, text, list(layers), norm
        self.width = model.config.hidden_size
        self.is_known_to_export = model.config.model_type in _KNOWN_TO_EXPORT
        self.free_axes = {"pieces": (0,), "pooling": (0, 1)}
        if text.description["kind"] == "sentence_pieces":
            self.free_axes = dict.fromkeys(["pieces", "mask", "pooling"], (0, 1))

    def extra_repr(self) -> str:
        return f"layers={self.layers}" + (f", norm={self.norm}" if self.norm else "")

    def forward(self, window: Mapping[str, Tensor]) -> Tensor:
        pieces, mask = torch.atleast_2d(window["pieces"]), window.get("mask")
        with torch.autocast(pieces.device.type, torch.bfloat16) if self._rounds else nullcontext():
            states = self.model(pieces, mask, output_hidden_states=True).hidden_states
        if self.norm:
            states = [*map(self.model.get_submodule(self.norm), states[:-1]), states[-1]]
        mean = torch.stack([states[layer].flatten(0, 1) for layer in self.layers]).mean(dim=0)
        return (window["pooling"] @ mean.float())[:, None]

    def in_bfloat16(self) -> "Transformer":
        rounded = copy.deepcopy(self)
        rounded._rounds = True
        for layer in rounded.modules():
            if isinstance(layer, nn.Linear):
                layer.bfloat16()
        return rounded


def read_transformer(settings: Settings) -> Transformer:
    name = settings.encoder
    if not Path(name).exists() and (name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise LaminerError(f"There is no encoder folder {name}.")
    with _failures_named(name), _quietly():
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it has a decoder too")
        if config.model_type == "longformer":
            raise ValueError("Longformer's attention in chunks cannot be exported to ONNX")
        layers = _chosen_layers(settings, config.num_hidden_layers)
        config.num_hidden_layers = max(layers)
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: max(layers)]
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError("it has no tokenizer")
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ValueError(
                f"its {type(tokenizer).__name__} is written in Python, and a model folder can "
                "hold only a tokenizer of the tokenizers library"
            )
        model, loading = transformers.AutoModel.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            attn_implementation="eager",
            trust_remote_code=False,
            output_loading_info=True,
        )
        if missing := [key for key in loading["missing_keys"] if "pooler" not in key]:
            raise ValueError(f"its weights lack {min(missing)}")
        if hasattr(model, "pooler"):
            model.pooler = None
        text = EncoderText.from_description(
            {
                "kind": "pieces" if settings.encoder_context == "document" else "sentence_pieces",
                "tokenizer": tokenizer.backend_tokenizer.to_str(),
                "unknown_piece": tokenizer.unk_token_id or 0,
                # RoBERTa's positions start at 2.
                "window": min(MAX_WINDOW_PIECES, config.max_position_embeddings - 2),
            }
        )
        norm = _FINAL_NORMS.get(config.model_type) if settings.use_final_norm else None
        encoder = Transformer(model, text, layers, norm).eval()
        encoder.read(Passage.of(split_text("A trial.", TokenizerSettings())))
    if (size := model.num_parameters()) > _MAX_PARAMETERS:
        raise LaminerError(
            f"Up to layer {max(layers)}, {name} has {size:,} weights, and a model can hold "
            f"{_MAX_PARAMETERS:,}. Choose lower encoder_layers or a smaller encoder."
        )
    return encoder


def _chosen_layers(settings: Settings, depth: int) -> list[int]:
    if max(settings.encoder_layers, default=0) > depth:
        raise LaminerError(
            f"encoder_layers names layer {max(settings.encoder_layers)}, but {settings.encoder} "
            f"has {depth}."
        )
    # Frozen, the upper middle layers know most about names: 5, 7 and 9 of 12.
    middle = sorted({-(-depth * twelfths // 12) for twelfths in (5, 7, 9)})
    return settings.encoder_layers or ([depth] if settings.fine_tune_encoder else middle)


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the library's report of the layers that were cut on purpose, or its bars in a log."""
    logging = transformers.utils.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    if hides_bars := logging.is_progress_bar_enabled() and not (sys.stderr and sys.stderr.isatty()):
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if hides_bars:
            logging.enable_progress_bar()


@contextmanager
def _failures_named(name: str) -> Iterator[None]:
    try:
        yield
    except LaminerError:
        raise
    except Exception as error:
        cause = str(error).strip().split("\n")[0].rstrip(".")
        raise LaminerError(
            f"Cannot use the encoder {name}: {cause}. Give the name or folder of a Hugging Face "
            "encoder such as FacebookAI/roberta-base, or the folder of another language model."
        ) from error
