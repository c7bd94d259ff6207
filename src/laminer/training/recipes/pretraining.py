"""Character language models from raw text. Importing this file does not import PyTorch."""

from collections.abc import Mapping
from typing import Any

from laminer.errors import PathLike, needs_extra
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.reports.progress import ProgressOption
from laminer.settings import resolve_settings, with_named
from laminer.settings.pretraining import PretrainSettings
from laminer.training.api import Data
from laminer.training.recipes.texts import read_texts


def pretrain(
    texts: Data,
    *,
    output: PathLike,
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
    column: str | None = None,
    progress: ProgressOption = True,
) -> None:
    """Train a forward and a backward language model on `texts`, into a folder for `encoder=`.

    The arguments are those of `laminer.train`.
    """
    overrides = with_named(settings, epochs=epochs, seed=seed)
    _, resolved = resolve_settings("pretrain", config, overrides, {"pretrain": PretrainSettings})
    read = read_texts(
        texts,
        ReadOptions(
            format=format, encoding=encoding, documents=documents, column=column, for_tagging=True
        ),
    )
    with needs_extra("train"):
        from laminer.training.recipes.language_modelling import run_pretraining

    run_pretraining(
        read, output, resolved, device=device, resume=resume, overwrite=overwrite, progress=progress
    )
