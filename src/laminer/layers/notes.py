"""Values that layers set aside during an export, so that a model can explain a result."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from torch import Tensor

_notes: ContextVar[dict[str, Tensor] | None] = ContextVar("notes", default=None)


def note(name: str, value: Tensor) -> None:
    if (notes := _notes.get()) is not None:
        notes[name] = value


@contextmanager
def taking_notes() -> Iterator[dict[str, Tensor]]:
    notes: dict[str, Tensor] = {}
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)
