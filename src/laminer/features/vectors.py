"""Pretrained word vectors as a model stores them: whole, frozen and compressed."""

import hashlib
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from laminer.features.quantization import Floats, QuantizedRows

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Arrays = dict[str, NDArray[Any]]

# Tables up to this many numbers are stored as float16; larger ones are quantised.
_MAX_PLAIN_SIZE = 5_000_000
# A key is 40 bits of a word's hash above 24 bits of its row. Sorted keys load at once and take a
# fraction of the memory of a dictionary; two in a million unknown words meet another's hash.
_ROW_BITS = np.uint64(24)
_DIGITS = re.compile(r"\d+")


class WordVectors(ABC):
    """A table of rows, and a way from words to rows. `arrays` is all that needs storing."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.width = int(arrays["width"][0])

    @staticmethod
    def from_arrays(arrays: Arrays) -> "WordVectors":
        if "n_tables" in arrays:
            return JoinedVectors(arrays)
        return SubwordVectors(arrays) if "tokenizer" in arrays else WholeWordVectors(arrays)

    @abstractmethod
    def lookup(self, words: Sequence[str]) -> Floats:
        """[words, width]; zero for a word that the table lacks."""

    def _rows(self, indices: NDArray[np.int64]) -> Floats:
        if "rows" in self.arrays:
            return self.arrays["rows"][indices].astype(np.float32)
        table = QuantizedRows(self.arrays["centroids"], self.arrays["codes"])
        return table.take(indices)[:, : self.width]


class WholeWordVectors(WordVectors):
    @classmethod
    def build(cls, entries: Iterable[tuple[str, int]], rows: NDArray[np.floating[Any]]) -> Self:
        """`entries` pairs words with rows. Of a word listed twice the first row counts."""
        words, indices = zip(*entries, strict=True) if len(rows) else ((), ())
        hashes = _hashes(unicodedata.normalize("NFKC", word) for word in words)
        hashes, firsts = np.unique(hashes, return_index=True)
        keys = hashes << _ROW_BITS | np.array(indices, np.uint64)[firsts]
        return cls(_compress(rows) | {"keys": keys})

    @classmethod
    def empty(cls) -> Self:
        return cls.build([], np.zeros((0, 1), np.float32))

    def lookup(self, words: Sequence[str]) -> Floats:
        vectors = self._lookup_whole(words)
        # Tables made from text that was cut at hyphens lack `Oslo-based`, but have its parts.
        compounds = [i for i in np.flatnonzero(~vectors.any(axis=1)).tolist() if "-" in words[i]]
        if compounds:
            firsts = self._lookup_whole([words[i].partition("-")[0] for i in compounds])
            lasts = self._lookup_whole([words[i].rpartition("-")[2] for i in compounds])
            vectors[compounds] = (firsts + lasts) / 2
        return vectors

    def _lookup_whole(self, words: Sequence[str]) -> Floats:
        found = np.full(len(words), -1)
        for spell in (_first_choice, str, str.title, str.lower, _without_digits):
            (missing,) = (found < 0).nonzero()
            if not (len(missing) and len(self.arrays["keys"])):
                break
            found[missing] = self._find([spell(words[i]) for i in missing.tolist()])
        vectors = np.zeros((len(words), self.width), np.float32)
        vectors[found >= 0] = self._rows(found[found >= 0])
        return vectors

    def _find(self, words: list[str]) -> NDArray[np.int64]:
        keys, hashes = self.arrays["keys"], _hashes(words)
        nearest = keys[np.minimum(keys.searchsorted(hashes << _ROW_BITS), len(keys) - 1)]
        rows = (nearest - (nearest >> _ROW_BITS << _ROW_BITS)).astype(np.int64)
        return np.where(nearest >> _ROW_BITS == hashes, rows, -1)


class SubwordVectors(WordVectors):
    """An encoder's embedding table. A word is the sum of its pieces, scaled to one length."""

    def __init__(self, arrays: Arrays) -> None:
        from tokenizers import Tokenizer

        super().__init__(arrays)
        self._tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a text's "<s>" is just text
        added = self._tokenizer.get_added_tokens_decoder()
        self._special = {index for index, token in added.items() if token.special}

    @classmethod
    def build(cls, tokenizer: "Tokenizer", rows: NDArray[np.floating[Any]]) -> Self:
        description = np.frombuffer(tokenizer.to_str().encode(), np.uint8)
        return cls(_compress(rows) | {"tokenizer": description})

    def lookup(self, words: Sequence[str]) -> Floats:
        vectors = np.zeros((len(words), self.width), np.float32)
        for vector, word in zip(vectors, words, strict=True):
            # Byte-level vocabularies spell a word differently unless a space precedes it.
            encoding = self._tokenizer.encode(" " + _first_choice(word), add_special_tokens=False)
            pieces = [piece for piece in encoding.ids if piece not in self._special]
            vector[:] = self._rows(np.array(pieces, np.int64)).sum(axis=0)
        return _unit_scale(vectors)


class JoinedVectors(WordVectors):
    """Several tables side by side. Where one lacks a word, its columns are zero."""

    def __init__(self, arrays: Arrays) -> None:
        super().__init__(arrays)
        self._tables = [
            WordVectors.from_arrays(
                {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
            )
            for prefix in map("{}/".format, range(arrays["n_tables"][0]))
        ]

    @classmethod
    def build(cls, tables: Sequence[WordVectors]) -> Self:
        own = {f"{i}/{k}": v for i, table in enumerate(tables) for k, v in table.arrays.items()}
        sizes = {"width": sum(table.width for table in tables), "n_tables": len(tables)}
        return cls(own | {key: np.array([size], np.int64) for key, size in sizes.items()})

    def lookup(self, words: Sequence[str]) -> Floats:
        return np.concatenate([table.lookup(words) for table in self._tables], axis=1)


def _first_choice(word: str) -> str:
    """A long word in capitals is more often a headline's name than an acronym."""
    return word.title() if len(word) > 4 and word.isupper() else word


def _without_digits(word: str) -> str:
    """SENNA's spelling: lower case, with 0 for each run of digits."""
    return _DIGITS.sub("0", word.lower())


def _hashes(words: Iterable[str]) -> NDArray[np.uint64]:
    digests = b"".join(
        [hashlib.blake2s(w.encode("utf-8", "replace"), digest_size=8).digest() for w in words]
    )
    return np.frombuffer(digests, "<u8") >> _ROW_BITS


def _unit_scale(rows: Floats) -> Floats:
    """Scale each row to a mean square of 1, so that any table suits the same settings."""
    return rows / np.maximum(np.sqrt((rows**2).mean(axis=1, keepdims=True)), 1e-12)


def _compress(rows: NDArray[np.floating[Any]]) -> Arrays:
    mean = (rows.sum(axis=0, dtype=np.float64) / max(len(rows), 1)).astype(np.float32)
    scaled = np.empty(rows.shape, np.float16)
    for first in range(0, len(rows), 10_000):
        scaled[first : first + 10_000] = _unit_scale(rows[first : first + 10_000] - mean)
    width = np.array([rows.shape[1]], np.int64)
    if rows.size <= _MAX_PLAIN_SIZE:
        return {"width": width, "rows": scaled}
    table = QuantizedRows.fit(scaled)
    return {"width": width, "centroids": table.centroids, "codes": table.codes}
