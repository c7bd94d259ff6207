"""A frozen language model's outputs, computed once and kept on disk within a bound."""

import hashlib
import json
import logging
from contextlib import suppress
from pathlib import Path

import numpy as np

from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.formats.io.outputs import replacing
from laminer.layers.encoders import Encoder
from laminer.training.cache import cache_folder

logger = logging.getLogger(__name__)


def digest_encoder(encoder: Encoder) -> str:
    """Changes with the weights, the layers and the tokenizer, and not with the name."""
    digest = hashlib.sha256(json.dumps([encoder.text.description, encoder.extra_repr()]).encode())
    for tensor in encoder.state_dict().values():
        digest.update(tensor.contiguous().numpy(force=True).data)
    return digest.hexdigest()


class FeatureCache:
    """A file per passage, named by its words and the encoder, so nothing in it can be stale.

    Space is made by deleting the least recently used files of earlier runs. When only this run's
    are left, the remaining passages are computed each time they are needed.
    """

    def __init__(self, encoder: Encoder, digest: str, max_bytes: float, bfloat16: bool) -> None:
        self._encoder = encoder.in_bfloat16() if bfloat16 else encoder
        self._digest = digest if self._encoder is encoder else f"{digest}, bfloat16"
        self._folder, self._max_bytes = cache_folder("encoded"), max_bytes
        self._warned = False
        self._used: set[Path] = set()
        self._evictable: list[tuple[float, int, Path]] = []
        for path in self._folder.glob("*"):
            with suppress(OSError):
                status = path.stat()
                self._evictable.append((status.st_mtime, status.st_size, path))
        self._evictable.sort(reverse=True)
        self._free_bytes = max_bytes - sum(size for _, size, _ in self._evictable)

    def __call__(self, passage: Passage) -> Floats:
        """[tokens, outputs, width], as read within the passage that this one was cut from."""
        whole, start = passage.origin or (passage, 0)
        name = hashlib.sha256(
            json.dumps([self._digest, whole.words, whole.sentence_starts]).encode()
        )
        path = self._folder / f"{name.hexdigest()}.npy"
        try:
            encoded = np.load(path, mmap_mode="r")
            if path not in self._used:
                path.touch()
        except (OSError, ValueError, EOFError):
            # Rounded whether or not it is stored, so that the cache never changes a result.
            encoded = self._encoder.read(whole).astype(np.float16)
            if encoded.nbytes < self._max_bytes:
                self._store(path, encoded)
                if not (self._warned or path.exists()):
                    self._warned = True
                    logger.warning(
                        f"The cache {self._folder} is full or cannot be written, so the language "
                        "model has to read some text in every epoch. Raise encoder_cache_gb, or "
                        "set LAMINER_CACHE to another folder."
                    )
        self._used.add(path)
        return np.array(encoded[start : start + len(passage)], np.float32)

    def _store(self, path: Path, encoded: np.ndarray) -> None:
        size = encoded.nbytes + 128
        with suppress(OSError):  # without a cache, training is only slower
            while self._free_bytes < size and self._evictable:
                _, freed, old = self._evictable.pop()
                if old not in self._used:
                    old.unlink(missing_ok=True)
                    self._free_bytes += freed
            if self._free_bytes >= size:
                self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                with replacing(path) as file:
                    np.save(file, encoded)
                self._free_bytes -= size
