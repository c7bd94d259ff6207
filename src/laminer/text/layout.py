"""What a page's layout or markup did to a text: lists and columns, escapes and hyphenation."""

import html
import html.entities
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from laminer import core

_REFERENCE = r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_HYPHENATION = r"[-‐\xad](?<=\p{L}\p{M}{0,3}\p{Ll}\p{M}{0,3}.)\r?\n[ \t]{0,80}+(?=\p{Ll})"
_DAMAGE = regex.compile(f"{_REFERENCE}|{_HYPHENATION}")
_SIGNS_OF_DAMAGE = ("&", "-\n", "-\r", "‐", "\xad")

_TAB = regex.compile(r"\t(?<=\S {0,80}\t)")  # not one that indents a line
_WORD = r"\p{Lu}[\p{L}\p{M}'’&.-]*+"
# A line that holds only a name: capitalised words, perhaps with a particle such as "van" or "of"
_NAME_LINE = regex.compile(rf"\s*+{_WORD}(?: (?:(?:\p{{Ll}}{{1,3}}|&) ){{0,2}}{_WORD}){{0,4}}\s*+")
_MAX_NAME_LINE = 40


class Restored(NamedTuple):
    """A text as it was meant to be read, and the way back to the offsets of the given one."""

    text: str
    places: NDArray[np.int64]  # in `text`, the end of each replacement
    shifts: NDArray[np.int64]  # what to add before the first, and from each of those places on

    def original(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        return offsets + self.shifts[self.places.searchsorted(offsets, side="right")]


def restore_words(text: str) -> Restored | None:
    """Read `&amp;` as `&`, and join words that were hyphenated at the end of a line."""
    if not any(sign in text for sign in _SIGNS_OF_DAMAGE):
        return None
    parts, places, shifts, position = [], [], [0], 0
    for match in _DAMAGE.finditer(text, concurrent=False):
        meant = html.unescape(match[0]) if match[0][0] == "&" else ""
        if match[0][0] == "&" and len(meant) != 1:  # no character has that name
            continue
        parts += [text[position : match.start()], meant]
        position = match.end()
        shifts.append(shifts[-1] + len(match[0]) - len(meant))
        places.append(position - shifts[-1])
    if not places:
        return None
    return Restored("".join([*parts, text[position:]]), np.array(places), np.array(shifts))


@cache
def compiled_references() -> "core.extension.References":
    """What the compiled tokenizer needs in order to read references as `html.unescape` does."""
    known = html.entities.html5.items()
    named = {name[:-1]: meant for name, meant in known if name[-1] == ";" and len(meant) == 1}
    return core.extension.References(named, [html.unescape(f"&#{n};") for n in range(160)])


def item_boundaries(text: str, line_breaks: Sequence[int]) -> list[int]:
    """The offsets of tabs between cells, and of line breaks in and around a list of names."""
    tabs = [tab.start() for tab in _TAB.finditer(text, concurrent=False)] if "\t" in text else []
    return [*tabs, *_between_names(text, line_breaks)] if line_breaks else tabs


def _between_names(text: str, line_breaks: Sequence[int]) -> Iterator[int]:
    def is_name(line: tuple[int, int]) -> bool:
        start, end = line
        return end - start <= _MAX_NAME_LINE and bool(_NAME_LINE.fullmatch(text, start, end))

    lines = zip([0, *line_breaks], [*line_breaks, len(text)], strict=True)
    for are_names, group in groupby(lines, is_name):
        run = list(group) if are_names else []
        # The lines around a list may be items that are too long or odd to be seen as names.
        if len(run) > 2:
            yield from (*(start for start, _ in run), run[-1][1])
        # Two lines may be one wrapped name or heading, unless each looks like a full name.
        elif all(len(text[start:end].split()) in (2, 3) for start, end in run):
            yield from (start for start, _ in run[1:])
