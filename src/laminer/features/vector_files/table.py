"""What every reader of a whole-word table returns."""

from typing import NamedTuple

from laminer.features.quantization import Floats


class Table(NamedTuple):
    entries: list[tuple[str, int]]  # words with their rows; several may share one
    rows: Floats
