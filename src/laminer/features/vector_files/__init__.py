"""Readers of other tools' word vectors, behind `read_vectors`."""

import gzip
import logging
import struct
import zlib
from pathlib import Path
from typing import IO, cast

import numpy as np
import safetensors.numpy

from laminer.errors import LaminerError, file_errors
from laminer.features.vector_files import encoder, fasttext, spacy, word2vec
from laminer.features.vector_files.table import Table
from laminer.features.vectors import WholeWordVectors, WordVectors

logger = logging.getLogger(__name__)

BUNDLED_VECTORS = Path(__file__).parents[2] / "bundled/vectors/english-cased.safetensors"


def bundled_vectors(path: Path = BUNDLED_VECTORS) -> WordVectors:
    """A table in Laminer's own format. The default one has 514,000 cased English words."""
    with file_errors("read", path):
        return WordVectors.from_arrays(safetensors.numpy.load(path.read_bytes()))


def read_vectors(name: str, max_rows: int) -> WordVectors:
    """Read a file, a folder or a Hugging Face name. Tables list their most frequent words first."""
    path = Path(name)
    with file_errors("read", name):
        if (path / "config.json").is_file() or (not path.exists() and encoder.is_hub_name(name)):
            return encoder.read(name)
        try:
            table = _read_folder(path, max_rows) if path.is_dir() else _read_file(path, max_rows)
        except (EOFError, ValueError, struct.error, zlib.error) as error:
            raise LaminerError(f"{name} is cut off or damaged ({error}). Copy it again.") from None
    if not table.entries:
        raise LaminerError(f"{name} holds no word vectors.")
    if not np.isfinite(table.rows.sum(dtype=np.float64)):
        raise LaminerError(f"{name} holds a number that is infinite or NaN. Remove its row.")
    if len(table.rows) == max_rows:
        logger.warning(f"{name}: only the first {max_rows:,} rows are used; see max_vectors.")
    return WholeWordVectors.build(table.entries, table.rows)


def _read_folder(folder: Path, max_rows: int) -> Table:
    for pattern in ("key2row", "vocab/key2row", "*/vocab/key2row"):
        for key2row in sorted(folder.glob(pattern)):
            return spacy.read(key2row.parent, max_rows)
    for words, numbers in [
        ("hash/words.lst", "embeddings/embeddings.txt"),
        ("words.lst", "embeddings.txt"),
    ]:
        if (folder / words).is_file():
            return word2vec.read_senna(folder / words, folder / numbers, max_rows)
    raise LaminerError(
        f"{folder} holds no vectors. A folder must be spaCy's (vocab/key2row), SENNA's "
        "(hash/words.lst) or a Hugging Face encoder's (config.json); otherwise name the file."
    )


def _read_file(path: Path, max_rows: int) -> Table:
    with cast(IO[bytes], gzip.open(path)) if path.suffix == ".gz" else path.open("rb") as stream:
        start = stream.read(4096)
        stream.seek(0)
        if start.startswith(b"PK\x03\x04"):
            raise LaminerError(f"{path} is a zip archive. Unpack it and name the table inside.")
        if start.startswith(fasttext.MAGIC):
            return fasttext.read(stream, str(path), max_rows)
        if word2vec.is_binary(start):
            return word2vec.read_binary(stream, max_rows)
        return word2vec.read_text(stream, str(path), max_rows)
