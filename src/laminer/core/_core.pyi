from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Entity = TypeVar("_Entity")
_Floats = NDArray[np.float32]
_Doubles = NDArray[np.float64]
_Indices = NDArray[np.int64]

class Kernels:
    @property
    def name(self) -> str: ...

def usable_kernels() -> list[Kernels]: ...

class References:
    def __init__(self, named: dict[str, str], low_numbers: Sequence[str], /) -> None: ...

class Tokenizer:
    def __init__(self, settings: dict[str, Any], references: References, /) -> None: ...
    def split(
        self, text: str, /
    ) -> tuple[list[str], _Indices, _Indices, _Indices, _Indices, _Indices]: ...

class Crf:
    def __init__(
        self, transitions: _Floats, start: _Floats, end: _Floats, temperature: float, /
    ) -> None: ...
    def decode(
        self, kernels: Kernels, scores: _Floats, lengths: _Indices, min_score: float, /
    ) -> tuple[_Indices, _Indices, _Indices, _Doubles]: ...
    def loss(
        self,
        kernels: Kernels,
        scores: _Floats,
        allowed: NDArray[np.bool_],
        lengths: _Indices,
        cost: float,
        /,
    ) -> tuple[float, _Floats, _Doubles, _Doubles, _Doubles]: ...

class WordVectors:
    def __init__(
        self, width: int, keys: NDArray[np.uint64], numbers: _Floats, codes: NDArray[np.uint8], /
    ) -> None: ...

class Vocabulary:
    def __init__(
        self,
        characters: str,
        frequent_words: Sequence[str],
        lower_case: bool,
        vectors: WordVectors | None,
        /,
    ) -> None: ...

class Lexicon:
    def __init__(
        self, table: Mapping[str, Sequence[tuple[int, bool, bool]]], n_categories: int, /
    ) -> None: ...

class Model:
    def __init__(
        self,
        kernels: Kernels,
        weights: dict[str, _Floats],
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        lexicon: Lexicon | None,
        windows: tuple[int, int, int],
        temperature: float,
        cache_bytes: int,
        /,
    ) -> None: ...
    def tag(
        self,
        documents: list[Any],
        min_score: float,
        labels: tuple[str, ...],
        entity_type: type[_Entity],
        describe: Callable[[list[str]], Mapping[str, Any]],
        check_interrupt: Callable[[], object],
        /,
    ) -> list[list[_Entity]]: ...
