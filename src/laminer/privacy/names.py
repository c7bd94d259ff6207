"""People's names: their parts, and which mentions mean the same person."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?=\w\w))*")
_FEMALE, _MALE = {"mrs", "ms", "miss"}, {"mr", "sir"}
TITLES = _FEMALE | _MALE | {"mx", "dr", "prof", "professor", "md", "phd"}
# Names that are ordinary words too. "Will" gives nothing away about "will".
_ORDINARY = """
    al and art baker ball banks bell ben best bill bin bird bishop black bob bond brook brown bush
    butler can carol carter case chance chase church clay cliff cook cross dale dawn day dean dear
    del della den der des don dos drew duke early earl faith field fisher ford fox frank free gene
    glass gold good grace grant gray green grey guy hall hand hardy her hill holly hope house hunt
    hunter iris ivy jack january job joy june april august key king knight lake lane law lee lily
    little long love low man march mark marsh mason max may miles min moon new nick north page park
    parks pat penny porter post power price ray read reed regards rice rich river rob rock rose ruby
    sandy see service sharp shell short singer sky small snow son south spring stone street strong
    sue summer sun support swift team thanks the van von wade walker wall ward waters way weeks well
    wells west white will win winter wise wolf wood woods you young
"""
ORDINARY_WORDS = frozenset(_ORDINARY.split())


def folded(text: str) -> str:
    """Without case and accents, as a name appears in an e-mail address."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def name_parts(name: str) -> list[str]:
    """Folded, without titles, and with the surname last even in "Voss, Mara"."""
    if name.isalpha() and name.isascii():
        return [name.lower()]
    surname, _, rest = folded(name).partition(",")
    words = WORD.findall(f"{rest} {surname}")
    return [word for word in words if word not in TITLES] or words


def is_full(parts: list[str]) -> bool:
    return sum(len(part) > 1 for part in parts) > 1


def _fits(short: list[str], full: list[str]) -> bool:
    """Each part, or its initial, is in the full name."""
    initials = {part[0] for part in full}
    return any(len(p) > 1 for p in short) and all(p in full or p in initials for p in short)


class People:
    """The full names seen so far."""

    def __init__(self) -> None:
        self._by_surname: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)

    def add(self, name: str) -> None:
        if is_full(parts := name_parts(name)):
            self._by_surname[parts[-1]][" ".join(sorted(parts))] = parts

    def identities(self, mentions: Iterable[str]) -> dict[str, str]:
        """For the mentions of one text, what those of one person have in common.

        A short name joins a full one if only one fits. A full name from an earlier text needs the
        surname: a first name alone is too often another person's.
        """
        parts = {mention: name_parts(mention) for mention in mentions}
        own: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
        titles: defaultdict[str, set[str]] = defaultdict(set)
        for mention, words in parts.items():
            for word in words if is_full(words) else ():
                own[word][" ".join(sorted(words))] = words
            if len(words) == 1:
                titles[words[0]].update(folded(mention).replace(".", " ").split())

        def identity(mention: str, words: list[str]) -> str:
            if is_full(words):
                return " ".join(sorted(words))
            if words:
                name = max(words, key=len)
                if titles[name] & _FEMALE and titles[name] & _MALE:  # Mr and Mrs Voss
                    return " ".join(WORD.findall(folded(mention)))
                candidates = own.get(name) or self._by_surname.get(name, {})
                fitting = [key for key, full in candidates.items() if _fits(words, full)]
                if len(fitting) == 1:
                    return fitting[0]
            return " ".join(words) or mention

        return {mention: identity(mention, words) for mention, words in parts.items()}
