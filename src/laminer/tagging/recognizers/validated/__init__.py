"""Personal data that its form gives away: each candidate is checked by a checksum or a parser."""

import re
from collections.abc import Iterable, Iterator

from laminer.documents import Document, Entity
from laminer.tagging.recognizers import Recognizer
from laminer.tagging.recognizers.validated import internet, national_ids, numbers

# Where two matches overlap, the one that comes first here is kept.
_FINDERS = {
    "URL": internet.urls,
    "EMAIL": internet.email_addresses,
    "IBAN": numbers.ibans,
    "API_KEY": internet.api_keys,
    "PASSWORD": internet.assigned_secrets,
    "IP_ADDRESS": internet.ip_addresses,
    "NATIONAL_ID": national_ids.national_ids,
    "CARD": numbers.cards,
    "PHONE": numbers.phones,
}
# Every match holds one of these signs, and most lines of prose hold none. The class comes first
# because `re` then skips to it without trying the rest.
_SIGN = re.compile(
    r"[\d@.:=_\[(](?:(?<=\d)(?:[\d ()./\xa0\u202f\u2010-\u2013-]{5}\d|[A-Za-z:]|(?<=[A-Za-z]\d))"
    r"|(?<=[@=_])|(?<=\.)[A-Za-z]{2}|(?<=:)\S|(?<=[\[(])(?i:at)|(?<=:) \S{16}|(?<=[\"']:))"
)


class ValidatedRecognizer(Recognizer):
    """The rules that the `personal-data` model adds to its network."""

    is_rule = True
    labels = tuple(sorted(_FINDERS))

    def recognize(self, documents: Iterable[Document], min_score: float) -> Iterator[list[Entity]]:
        return (_entities(document.text) for document in documents)


def _entities(text: str) -> list[Entity]:
    spans = [(*span, "API_KEY") for span in internet.private_keys(text)]
    keys, position = list(spans), 0
    while sign := _SIGN.search(text, position):
        start = text.rfind("\n", 0, sign.start()) + 1
        position = text.find("\n", sign.end()) + 1 or len(text)
        if not any(a <= sign.start() < b for a, b, _ in keys):
            spans += (
                (start + a, start + b, label) for a, b, label in _in_line(text[start:position])
            )
    return [Entity(a, b, label, text=text[a:b], score=1.0) for a, b, label in spans]


def _in_line(line: str) -> Iterator[tuple[int, int, str]]:
    taken = bytearray(len(line))
    for label, find in _FINDERS.items():
        for start, end in find(line):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                yield start, end, label
    for start, end in internet.bare_domains(line):  # last, as an e-mail address holds one
        if taken.find(1, start, end) < 0:
            yield start, end, "URL"
