"""What takes the place of each item."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, get_args

from laminer.documents import Entity
from laminer.privacy.edits import Edit
from laminer.privacy.key import Entry, Key
from laminer.privacy.names import TITLES, WORD, People, folded, name_parts
from laminer.privacy.restoring import LITERAL, placeholder_label

if TYPE_CHECKING:
    from laminer.privacy.fakes import Fakes

Style = Literal["label", "numbered", "fake", "mask", "hash"]
STYLES = get_args(Style)
IRREVERSIBLE = ("label", "mask")

_HASH_DIGITS = 12
_FAKE_TRIES = 30
_NUMBERS = {"PHONE", "CARD", "IBAN", "NATIONAL_ID"}  # the same however they are grouped
_CASE_MATTERS = {"PASSWORD", "API_KEY", "URL", LITERAL}


def _identity(item: Entity) -> str:
    if item.label in _CASE_MATTERS:
        return item.text
    if item.label in _NUMBERS:
        return re.sub(r"\W", "", item.text).casefold()
    return " ".join(item.text.casefold().split())


def _fullness(name: str) -> tuple[int, bool, int]:
    """Restoring writes a person's fullest name, in ordinary case and without a title."""
    is_ordinary = not (name.islower() or name.isupper() or "," in name)
    return sum(map(len, name_parts(name))), is_ordinary, -len(name)


class StandIns:
    """Gives each value its stand-in from the key, and adds those that the key lacks."""

    def __init__(self, key: Key, style: Style) -> None:
        self._key, self._style = key, style
        self._people, self._counts = People(), Counter[str]()
        self._fakes: Fakes | None = None
        for entry in key.entries:
            self._note(entry)

    def edits(self, text: str, items: Sequence[Entity]) -> list[Edit]:
        return [
            Edit(item.start, item.end, stand_in)
            for item, stand_in in zip(items, self._stand_ins(text, items), strict=True)
        ]

    def _stand_ins(self, text: str, items: Sequence[Entity]) -> list[str]:
        if self._style == "label":
            return [f"[{item.label}]" for item in items]
        if self._style == "mask":
            return [re.sub(r"\S", "*", item.text) for item in items]
        if self._style == "fake":
            words = set(WORD.findall(folded(text))) if items else set()
            return [self._fake_for(item, words) for item in items]
        names = dict.fromkeys(item.text for item in items if item.label == "PERSON")
        identities = self._people.identities(names) if names else {}
        ranked = sorted(names, key=_fullness) if len(names) > 1 else names
        fullest = {identities[name]: name for name in ranked}
        return [
            self._placeholder(item.label, who := identities[item.text], fullest[who])
            if item.label == "PERSON"
            else self._placeholder(item.label, _identity(item), item.text)
            for item in items
        ]

    def _placeholder(self, label: str, identity: str, value: str) -> str:
        if entry := self._key.entry_for(self._style, label, identity):
            return entry.stand_in
        spelled = placeholder_label(label)
        if self._style == "hash":
            stand_in = f"[{spelled}_{self._key.digest(f'{label} {identity}')[:_HASH_DIGITS]}]"
        else:
            self._counts[spelled] += 1
            while self._key.entry_behind(stand_in := f"[{spelled}_{self._counts[spelled]}]"):
                self._counts[spelled] += 1
        return self._add(label, identity, stand_in, value)

    def _fake_for(self, item: Entity, words: set[str]) -> str:
        """A name is replaced word by word, so "Mara" and "Ms Voss" still fit "Mara Voss"."""
        if item.label != "PERSON":
            return self._fake(item.label, item.label, _identity(item), item.text, words)
        parts = name_parts(item.text)
        has_title = len(WORD.findall(item.text)) > len(parts)

        def fake_word(match: re.Match[str]) -> str:
            word, identity = match[0], folded(match[0])
            if has_title and identity in TITLES:
                return word
            is_surname = [identity] == parts[-1:] and (has_title or len(parts) > 1)
            kind = "INITIAL" if len(word) == 1 else "SURNAME" if is_surname else "FIRST_NAME"
            is_plain = word.islower() or word.isupper()
            fake = self._fake("PERSON", kind, identity, word.title() if is_plain else word, words)
            return fake.upper() if word.isupper() else fake

        return WORD.sub(fake_word, item.text)

    def _fake(self, label: str, kind: str, identity: str, value: str, words: set[str]) -> str:
        """One that no other value has, and whose words the text lacks; failing that, a number."""
        if entry := self._key.entry_for("fake", label, identity):
            return entry.stand_in
        if self._fakes is None:
            from laminer.privacy.fakes import Fakes

            self._fakes = Fakes()
        for attempt in range(_FAKE_TRIES if label != LITERAL else 0):
            fake = self._fakes.make(kind, value, self._key.digest(f"{label} {identity} {attempt}"))
            telling = [word for word in WORD.findall(folded(fake)) if len(word) > 3]
            is_new = not words.issuperset(telling or [folded(fake)]) and (
                label in ("EMAIL", "URL", "DATE") or words.isdisjoint(telling)
            )
            is_real = self._key.entry_for("fake", label, folded(fake)) or folded(fake) == identity
            if fake and is_new and not is_real and not self._key.entry_behind(fake):
                return self._add(label, identity, fake, value)
        return self._placeholder(label, identity, value)

    def _add(self, label: str, identity: str, stand_in: str, value: str) -> str:
        self._key.add(entry := Entry(self._style, label, identity, stand_in, value))
        self._note(entry)
        return stand_in

    def _note(self, entry: Entry) -> None:
        if entry.label == "PERSON":
            self._people.add(entry.value)
