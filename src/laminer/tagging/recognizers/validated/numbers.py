"""Cards, IBANs and phone numbers in a line of text.

The libraries that check them are imported at the first candidate, as importing them is slow.
"""

import re
from collections.abc import Iterator

from laminer.documents import Span

_GAP = r" \xa0\u202f\u2010-\u2013\-"
_CARD = re.compile(rf"\d(?<![\w.+]\d)\d{{3,18}}(?:[{_GAP}]\d{{1,7}}){{0,40}}(?!\w)")
_NO_DIGIT = re.compile(r"[^0-9]+")
_ISSUERS = ("2", "3", "4", "5", "6", "1800")
_IBAN = re.compile(r"\b[A-Za-z]{2}\d\d(?:[ \xa0-]?[A-Za-z0-9]){11,30}")
_PHONE = re.compile(
    rf"([+(\d](?<![\w.,/#$€£+-].)[\d(){_GAP}./]{{6,24}}\d)(?: ?(?i:x|ext\.?) ?\d{{1,6}})?(?![\w:])"
)
_DATE = re.compile(r"\d\d?[./-]\d\d?[./-](?:19|20)?\d\d\b(?![./-])")
_NORTH_AMERICAN = re.compile(r"(?:1\W?)?\(?\d{3}\W{1,2}\d{3}\W\d{4}")
# Countries that begin a national number with 0. Other countries' numbers are left to the network.
_REGIONS = ("GB", "DE", "FR", "AU", "IN", "NL", "ZA")


def _digits(text: str) -> str:
    return _NO_DIGIT.sub("", text)


def cards(line: str) -> Iterator[Span]:
    """A card may stand between other numbers, so each stretch of groups is tried."""
    for match in _CARD.finditer(line):
        if len(match[0]) < 12:
            continue
        from stdnum import luhn

        groups = list(re.compile(r"\d+").finditer(line, *match.span()))
        for index, first in enumerate(groups):
            if len(first[0]) >= 4 and first[0].startswith(_ISSUERS):
                ends = [group.end() for group in groups[index : index + 5]]
                numbers = {end: _digits(line[first.start() : end]) for end in ends}
                # Most cards have 16 digits, and a 17th is more often the start of the expiry date.
                for end in sorted(ends, key=lambda end: abs(len(numbers[end]) - 16)):
                    if 13 <= len(numbers[end]) <= 19 and luhn.is_valid(numbers[end]):
                        yield first.start(), end
                        break


def ibans(line: str) -> Iterator[Span]:
    """The match may run into the words that follow, so it is tried up to each word's end."""
    position = 0
    while match := _IBAN.search(line, position):
        from stdnum import iban

        position = match.start() + 4
        for word in reversed(list(re.finditer(r"\w+", match[0]))):
            if word.end() >= 15 and iban.is_valid(match[0][: word.end()], check_country=False):
                position = match.start() + word.end()
                yield match.start(), position
                break


def phones(line: str) -> Iterator[Span]:
    for match in _PHONE.finditer(line):
        start, number = match.start(), match[1]
        if number[0] == "(" and ")" not in number:
            start, number = start + 1, number[1:]
        if 8 <= len(_digits(number)) <= 17 and not _DATE.match(number) and _is_phone(number):
            yield start, match.end()


def _is_phone(number: str) -> bool:
    """Bare digits could be any number, so a national number needs its usual grouping or its 0."""
    digits = _digits(number)
    is_american = _NORTH_AMERICAN.fullmatch(number)
    if not ("+" in number or is_american or (digits[0] == "0" and len(digits) >= 10)):
        return False
    import phonenumbers

    try:
        if "+" in number or is_american:
            return phonenumbers.is_possible_number(phonenumbers.parse(number, "US"))
        return any(phonenumbers.is_valid_number(phonenumbers.parse(number, r)) for r in _REGIONS)
    except phonenumbers.NumberParseException:
        return False
