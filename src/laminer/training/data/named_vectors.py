"""The word vectors that the setting `vectors` names."""

import logging
from pathlib import Path

from laminer.errors import LaminerError
from laminer.features.vector_files import bundled_vectors, read_vectors
from laminer.features.vectors import JoinedVectors, WholeWordVectors, WordVectors
from laminer.settings.presets import Settings
from laminer.store.catalogue import DEFAULT_MODEL, DEFAULT_VECTORS, bundled_tables, model_path
from laminer.store.folder import ModelFolder
from laminer.store.manifest import MANIFEST

logger = logging.getLogger(__name__)


def load_vectors(settings: Settings) -> WordVectors:
    if not settings.vectors:
        return bundled_vectors()
    if settings.vectors == "none":
        return WholeWordVectors.empty()
    tables = [_load_table(name, settings.max_vectors) for name in _names(settings.vectors)]
    return JoinedVectors.build(tables) if len(tables) > 1 else tables[0]


def stored_name(vectors: str | None) -> str:
    """The setting as a model records it, without the folders of the machine that trained it."""
    names = _names(vectors or DEFAULT_VECTORS)
    return "+".join(Path(name).name if Path(name).exists() else name for name in names)


def _names(vectors: str) -> list[str]:
    """A plus joins tables, unless it is a part of one file's name."""
    names = [vectors] if Path(vectors).exists() else [name.strip() for name in vectors.split("+")]
    if len(names) > 1 and not {"", "none"}.isdisjoint(names):
        raise LaminerError(f"There is no file {vectors}, and a plus needs a table on each side.")
    return names


def _load_table(name: str, max_rows: int) -> WordVectors:
    is_users = name != DEFAULT_MODEL and Path(name).exists()
    if not is_users and (table := bundled_tables().get(name)):
        return bundled_vectors(table)
    if ((Path(name) if is_users else model_path(name)) / MANIFEST).is_file():
        return ModelFolder.open(name).vectors()
    logger.info(f"Reading vectors from {name}. A large table takes a few minutes.")
    return read_vectors(name, max_rows)
