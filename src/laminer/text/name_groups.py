"""Which entities of a document name the same thing, judged by their spelling.

A short form joins a fuller name only if no other name in the document fits it as well.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from laminer.documents import Document, Entity

_PEOPLE = {"per", "pers", "person", "persname", "people", "name"}
_ORGANISATIONS = {"org", "organization", "organisation", "orgname", "company", "corporation"}
_TITLES = {"mr": "m", "sir": "m", "lord": "m", "mrs": "f", "ms": "f", "miss": "f", "lady": "f"}
_TITLES |= {"dame": "f", "dr": "", "prof": "", "professor": "", "president": ""}
_GENERATIONS = {"jr", "sr", "jnr", "snr", "ii", "iii"}
_LEGAL_FORMS = {"inc", "corp", "corporation", "co", "company", "ltd", "limited", "plc", "llc"}
_LEGAL_FORMS |= {"llp", "ag", "gmbh", "sa", "nv", "spa", "group", "holdings"}
_FRAME = re.compile(r"\s*(?:[Tt]he\s+|THE\s+)?(.+?)(?:\s?['’][sS]|(?<=s)['’])?\s*", re.DOTALL)
_WORD = re.compile(r"(?:\w\.){2,}|\d[\d.,:/-]*\w*|\w[\w'’&-]*[+#]*|[^\w\s.,]")
_WORD_BEFORE = re.compile(r"\b(\w+)\.?\s+\Z")
_MAX_CANDIDATES = 200  # beyond it, as in a directory of people, a word identifies nobody


class Group(NamedTuple):
    number: int  # from 1, in the order of first mention
    name: str  # its fullest mention, without "the" and "'s"


@dataclass(eq=False)
class _Name:
    """The mentions that are spelled alike."""

    label: str
    words: tuple[str, ...]  # in lower case, without titles and legal forms
    first: int  # its offset
    gender: str  # set only where titles tell two people apart
    spellings: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return max(self.spellings, key=lambda text: (len(text.split()), not text.isupper()))


def group_names(document: Document) -> list[Group]:
    """The group of each entity."""
    mentions = _names(document)
    distinct = list(dict.fromkeys(mentions))
    fuller: dict[_Name, _Name] = {}
    index: dict[tuple[str, str], list[_Name]] = defaultdict(list)
    for name in sorted(distinct, key=lambda n: (-len(n.words), -len("".join(n.words)))):
        candidates = index[name.label, name.words[0] if _is_organisation(name) else name.words[-1]]
        if len(name.words) == 1 and name.text.replace(".", "")[-1:].isupper():
            candidates = candidates + index[name.label, f"{name.words[0]} abbreviates"]
        if len(candidates) <= _MAX_CANDIDATES:
            fitting = {fuller.get(c, c) for c in candidates if _is_short_for(name, c)}
            if len(fitting) == 1:
                fuller[name] = fitting.pop()
            if len(fitting) > 1:
                continue
        for key in {*name.words, *(f"{letters} abbreviates" for letters in _acronyms(name))}:
            index[name.label, key].append(name)
    heads = [fuller.get(name, name) for name in mentions]
    groups = {head: Group(n, head.text) for n, head in enumerate(dict.fromkeys(heads), 1)}
    return [groups[head] for head in heads]


def _names(document: Document) -> list[_Name]:
    parsed = [_parse(entity, document.text) for entity in document.entities]
    genders: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for _, words, gender in parsed:
        genders[words].add(gender)
    names: dict[tuple[str, tuple[str, ...], str], _Name] = {}
    mentions = []
    for entity, (text, words, gender) in zip(document.entities, parsed, strict=True):
        gender = gender if {"m", "f"} <= genders[words] else ""
        key = entity.label, words, gender
        name = names.setdefault(key, _Name(entity.label, words, entity.start, gender))
        name.spellings.append(text)
        mentions.append(name)
    return mentions


def _parse(entity: Entity, text: str) -> tuple[str, tuple[str, ...], str]:
    """The name as it is shown, its words, and the gender of any title in or before it."""
    framed = _FRAME.fullmatch(entity.text)
    shown = " ".join((framed[1] if framed else entity.text).split())
    words = [
        word if word[0].isdigit() and word[-1] != "." else word.replace(".", "")
        for word in _WORD.findall(shown.casefold().replace("’", "'"))
    ] or [shown]
    gender, label = "", entity.label.lower()
    if label in _PEOPLE:
        if before := _WORD_BEFORE.search(text, max(entity.start - 16, 0), entity.start):
            gender = _TITLES.get(before[1].lower(), "")
        while len(words) > 1 and words[0] in _TITLES:
            gender = _TITLES[words.pop(0)] or gender
    while label in _ORGANISATIONS and len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return shown, tuple(words), gender


def _is_organisation(name: _Name) -> bool:
    return name.label.lower() in _ORGANISATIONS


def _is_short_for(short: _Name, full: _Name) -> bool:
    if short.label.lower() in _PEOPLE:
        return not short.gender and _names_same_person(short.words, full.words)
    if len(short.words) == 1 and short.words[0] in _acronyms(full):
        return short.text.replace(".", "")[-1:].isupper()
    # A company is introduced in full. "Virgin", and later "Virgin Atlantic", are two.
    begins_it = full.words[: len(short.words)] == short.words
    return _is_organisation(short) and begins_it and full.first < short.first


def _names_same_person(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """A surname, a first name, or the name with initials or without a middle name."""
    if len(short) == 1:
        surname = full[-2] if len(full) > 2 and full[-1] in _GENERATIONS else full[-1]
        return len(full) > 1 and short[0] in (full[0], surname)
    rest = iter(full[:-1])
    has_each = all(any(word in (own, own[:1]) for own in rest) for word in short[:-1])
    return short[-1] == full[-1] and has_each


def _acronyms(name: _Name) -> Iterator[str]:
    """BA, BoE and IMF, with and without the initial of a legal form."""
    words = re.findall(r"\w[\w'’]*", name.text)
    if len(words) < 2 or not words[0][0].isupper() or name.label.lower() in _PEOPLE:
        return
    for own in (words, words[:-1] if words[-1].lower() in _LEGAL_FORMS else words):
        for initials in ([w[0] for w in own], [w[0] for w in own if w[0].isupper()]):
            if len(initials) > 1:
                yield "".join(initials).casefold()
