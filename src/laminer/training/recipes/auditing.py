"""Checking labels by cross-validation. Importing this file does not import PyTorch."""

import os
from collections.abc import Mapping
from typing import Any

from laminer.analysis.suspects import Suspect
from laminer.errors import PathLike, needs_extra
from laminer.formats import read_annotated
from laminer.settings import resolve_settings, with_named
from laminer.settings.presets import AuditSettings
from laminer.training.api import Data


def audit(
    data: Data,
    *,
    vectors: PathLike | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    progress: bool = True,
) -> list[Suspect]:
    """Likely mistakes in the labels of `data`, the likeliest first.

    Each part of the data is tagged by a small model that was trained on the other parts. For a
    file that needs options, pass the documents from `laminer.read`.
    """
    overrides = with_named(settings, vectors=vectors and os.fspath(vectors), seed=seed)
    _, resolved = resolve_settings("audit", None, overrides, {"audit": AuditSettings})
    documents = [document for document in read_annotated(data) if document.annotated]
    with needs_extra("train"):
        from laminer.training.recipes.cross_validation import find_suspects

    return find_suspects(documents, resolved, device, progress)
