"""Finding stand-ins in a text that a language model may have rewritten."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from laminer.privacy.edits import Edit, edited
from laminer.privacy.key import Entry, Key
from laminer.text.phrases import PhraseMatcher

LITERAL = "LITERAL"  # the label of input that looks like a placeholder itself

_PART = r"[A-Za-z0-9]{1,40}+"
_NUMBER = r"[0-9a-fA-F]{12}|[0-9]{1,9}"
_PLACEHOLDER = re.compile(
    # In brackets: [PERSON_1], [Person 1], \[PERSON\_1\], [**PERSON_1**], [PERSON_1's]
    rf"(?:(?P<escape>\\)?\[|[【［]) ?(?P<mark>[*`]{{0,2}})"
    rf"(?P<label>{_PART}(?:(?:\\?_{_PART}){{0,5}}?|(?: {_PART}){{1,2}}?(?= )))"
    rf"(?:\\?_|[ -])(?P<number>{_NUMBER})(?P=mark)(?P<ending>['’][sS])? ?(?(escape)\\\]|[\]】］])"
    # Without them: PERSON_1, and [PERSON_1 where the text was cut off
    rf"|(?P<cut>\[(?=\w{{1,80}}\Z))?(?<![A-Za-z0-9])(?<![A-Za-z0-9]_)"
    rf"(?P<bare>{_PART}(?:\\?_{_PART}){{0,5}}?)"
    rf"\\?_(?P<bare_number>{_NUMBER})(?![A-Za-z0-9]|_[A-Za-z0-9])"
)
_HINT = re.compile(r"[\[【［_]")
_LINK_TARGET = ("(mailto:", "(tel:", "(http", "([URL_")
_WORD_SIGN = re.compile(r"[A-Za-z0-9_\\]")
_LONGEST_WORD = 200


class Placeholder(NamedTuple):
    start: int
    end: int
    label: str
    match: re.Match[str]


def placeholder_label(label: str) -> str:
    """A label as a placeholder spells it."""
    if label.isalpha() and label.isascii():
        return label[:40].upper()
    return "_".join(part[:40] for part in re.findall("[A-Z0-9]+", label.upper())[:6]) or "VALUE"


def placeholders(text: str) -> Iterator[Placeholder]:
    """All that has the form of one, whether or not a key knows it."""
    for match in _PLACEHOLDER.finditer(text) if _HINT.search(text) else ():
        yield Placeholder(*match.span(), placeholder_label(match["label"] or match["bare"]), match)


class Restorer:
    def __init__(self, key: Key) -> None:
        self.key = key
        self._n_entries = 0
        self._fakes: list[tuple[str, Entry]] = []
        self._matcher: PhraseMatcher[Entry] | None = None
        self._longest = 0

    def restore(self, text: str) -> str:
        undo = self.key.spellings(text)
        return edited(text, self.edits(text) if undo is None else undo)

    def is_plain(self, original: str, result: str, undo: list[Edit]) -> bool:
        """Whether the entries alone will undo an anonymisation, whatever the key gains later."""
        return not _HINT.search(original) and all(
            (entry := self.key.entry_behind(result[start:end])) is not None
            and entry.value == value
            and not result.startswith("(", end)
            for start, end, value in undo
        )

    def edits(self, text: str) -> list[Edit]:
        """By the key's entries alone."""
        self._read_new_entries()
        edits = list(filter(None, map(self._placeholder_edit, placeholders(text))))
        if not self._fakes:
            return edits
        self._matcher = self._matcher or PhraseMatcher(self._fakes)
        for start, end, entry in self._matcher.find_all(text):
            is_shouted = text[start:end].isupper() and not entry.stand_in.isupper()
            edits.append(Edit(start, end, entry.value.upper() if is_shouted else entry.value))
        apart: list[Edit] = []
        for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
            if not apart or edit.start >= apart[-1].end:
                apart.append(edit)
        return apart

    def restore_stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """The end of what has arrived is held back until it cannot be the start of a stand-in."""
        held = ""
        for chunk in chunks:
            edits = self.edits(held := held + chunk)
            cut = len(held) - self._longest - 20  # room for Markdown, and for what follows it
            least = max(cut - _LONGEST_WORD, 0)
            while cut > least and (_WORD_SIGN.match(held, cut - 1) or held[cut - 1].isalnum()):
                cut -= 1
            cut = next((edit.start for edit in edits if edit.start < cut < edit.end), cut)
            if cut > 0:
                yield edited(held[:cut], edits[: bisect_left(edits, (cut,))])
                held = held[cut:]
        if held:
            yield edited(held, self.edits(held))

    def _read_new_entries(self) -> None:
        for entry in self.key.entries[self._n_entries :]:
            self._longest = max(self._longest, len(entry.stand_in))
            # An age or an initial in a new text is more likely to mean itself.
            is_distinctive = len(entry.stand_in) > (3 if entry.stand_in.isdigit() else 2)
            if not entry.stand_in.startswith("[") and is_distinctive:
                self._fakes.append((entry.stand_in, entry))
                self._matcher = None
        self._n_entries = len(self.key.entries)

    def _placeholder_edit(self, placeholder: Placeholder) -> Edit | None:
        start, end, label, match = placeholder
        name = f"[{label}_{match['number'] or match['bare_number']}"
        entry = self.key.entry_behind(f"{name}]")
        # A text that stops at "[PERSON_1" may have meant [PERSON_12].
        if entry is None or (match["cut"] and self.key.entry_behind(f"{name}0]")):
            return None
        mark = match["mark"] or ""
        value = mark + entry.value + mark + (match["ending"] or "")
        is_link = match["label"] and match.string.startswith(_LINK_TARGET, end)
        return Edit(start, end, f"[{value}]" if is_link else value)
