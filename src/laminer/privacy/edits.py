"""Replacements in a text, and the replacements that undo them."""

from collections.abc import Sequence
from typing import NamedTuple

from laminer.documents import MAX_CHARACTERS
from laminer.errors import LaminerError


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def edited(text: str, edits: Sequence[Edit]) -> str:
    """The edits are in order, and do not overlap."""
    # One long value behind many stand-ins would otherwise fill the memory.
    if sum(len(edit.text) for edit in edits) > max(MAX_CHARACTERS, 20 * len(text)):
        raise LaminerError("The result would be too long. Split the text, and check the key.")
    pieces: list[str] = []
    position = 0
    for start, end, replacement in edits:
        pieces += (text[position:start], replacement)
        position = end
    return "".join([*pieces, text[position:]])


def undoing(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The edits that turn `edited(text, edits)` back into `text`."""
    undo, shift = [], 0
    for start, end, replacement in edits:
        undo.append(Edit(start + shift, start + shift + len(replacement), text[start:end]))
        shift += len(replacement) - (end - start)
    return undo
