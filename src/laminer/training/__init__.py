"""From annotated documents to a model folder. Importing this file does not import PyTorch."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from laminer.documents import Document
from laminer.errors import PathLike, needs_extra
from laminer.formats import read_annotated
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.settings import resolve_settings
from laminer.tagging.runtime import load
from laminer.tagging.tagger import Tagger

Data = PathLike | Iterable[PathLike | Document]


def train(
    data: Data,
    *,
    dev: Data | None = None,
    output: PathLike | None = None,
    preset: str | None = None,
    vectors: PathLike | None = None,
    encoder: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    documents: DocumentUnit | None = None,
    progress: bool = True,
) -> Tagger:
    """Train a model, save it in the folder `output` if one is given, and return it loaded.

    `data` and `dev` are each a path, or several paths or documents. Without `dev`, part of `data`
    is held out. The preset is "fast" by default. Its settings are replaced by those of the TOML
    file `config`, then by `settings`, then by `vectors`, `encoder`, `epochs` and `seed`.
    """
    named = {
        "vectors": vectors and os.fspath(vectors),
        "encoder": encoder and os.fspath(encoder),
        "epochs": epochs,
        "seed": seed,
    }
    overrides = dict(settings or {}) | {k: v for k, v in named.items() if v is not None}
    preset, resolved = resolve_settings(preset, config, overrides)
    training = read_annotated(data, format, encoding, ReadOptions(documents))
    held_out = (
        None if dev is None else read_annotated(dev, format, encoding, ReadOptions(documents))
    )
    with needs_extra("train"):
        from laminer.training.run import run_training

    with ExitStack() as stack:
        if output is None:
            output = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
        run_training(
            training,
            held_out,
            output,
            preset,
            resolved,
            device=device,
            resume=resume,
            overwrite=overwrite,
            progress=progress,
        )
        return load(Path(output))
