"""What to hide in a text. Unlike a tagger's merge, this drops no part of any prediction."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from itertools import chain

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.privacy.mentions import Found, Mentions, lower_case, may_recur, names_inside
from laminer.privacy.restoring import LITERAL, placeholder_label, placeholders
from laminer.tagging.options import TagOptions
from laminer.tagging.recognizers.validated import ValidatedRecognizer
from laminer.tagging.tagger import Tagger
from laminer.text.overlaps import score_of
from laminer.text.phrases import PhraseMatcher

_FREE, _TAKEN = 0, 1
_FREE_RUN, _TAKEN_RUN = re.compile(b"\0+"), re.compile(b"\1+")
_LEGAL_FORM = re.compile(r"(?i) (?:inc|ltd|limited|llc|plc|corp|co|gmbh|ag|s\.?a)\.?$")
# A stand-in never takes the place of a line break or a tab.
_LINE = re.compile(r"\S(?:[^\t\n\r\v\f\x85\u2028\u2029]*\S)?")
_WORDS = re.compile(r"[^\W_](?:.*[^\W_])?[\u0300-\u036f]*", re.DOTALL)
_HANDLE = re.compile(r"@\w+")
# A tagger may take only some of the tokens of a value that has no spaces.
_CODE = re.compile(r"(?:[-_/.]?[^\W_]+)+")
_GOES_ON = {
    "ID": _CODE,
    "PHONE": _CODE,
    "USERNAME": re.compile(r"(?:[-_.]?[^\W_]+)+"),
    "PASSWORD": re.compile(r"[^\s\"'<>,;]*[^\s\"'<>,;.)]"),
    "PERSON": re.compile(r"(?:-[A-ZÀ-Þ]\w+)+"),
}
_BEGINNING = re.compile(r"(?:[A-Z0-9]+[-_/])+\Z")
_AGE = re.compile(r"(?<![a-z])(?i:age|years)|Age")
_PERSON_LABELS = {"PER": "PERSON"}


class Detector:
    def __init__(
        self, tagger: Tagger, options: TagOptions, keep: Collection[str], allow: Collection[str]
    ) -> None:
        recognizers = [*tagger.recognizers, *options.recognizers]
        if not any(isinstance(r, ValidatedRecognizer) for r in recognizers):
            recognizers.insert(0, ValidatedRecognizer())
        self._rules = [r for r in reversed(recognizers) if getattr(r, "is_rule", False)]
        self._models = copy(tagger)  # which shares its one warning about the language
        self._models.recognizers = tuple(r for r in recognizers if not getattr(r, "is_rule", False))
        self._min_score = options.min_score
        labels = {_PERSON_LABELS.get(name, name) for r in recognizers for name in r.labels}
        self._keep = {_PERSON_LABELS.get(label, label) for label in keep}
        if unknown := self._keep - labels:
            known = ", ".join(sorted(labels))
            raise LaminerError(
                f"There is no label {min(unknown)!r:.60} to keep. Choose from {known}."
            )
        self._placeholder_labels = {placeholder_label(label) for label in (*labels, LITERAL)}
        phrases = [(lower_case(phrase), True) for phrase in allow]
        self._allowed = PhraseMatcher(phrases) if phrases else None

    def detect(
        self, texts: Sequence[str], headings: Sequence[str], known: Mentions, learns: bool = True
    ) -> list[list[Entity]]:
        """Each text's items, in order and apart. `known` is searched for, and may learn values.

        The network reads a cell after its column's heading, which is often all its context.
        """
        leads = [f"{heading.replace('_', ' ')}: " if heading else "" for heading in headings]
        documents = [Document(lead + text) for lead, text in zip(leads, texts, strict=True)]
        streams = [rule.recognize(documents, 0) for rule in self._rules]
        tagged = self._models.tag_many(documents, min_score=self._min_score)
        drafts = []
        for text, lead, document, *matches in zip(texts, leads, tagged, *streams, strict=True):
            draft = self._draft(text, lead, chain(*matches), document.entities)
            for item in draft.items if learns else ():
                known.add_if_distinctive(item.text, item.label)
            drafts.append(draft)
        return [self._with_mentions(draft, known) for draft in drafts]

    def _draft(
        self, text: str, heading: str, matches: Iterable[Entity], predictions: Sequence[Entity]
    ) -> "_Draft":
        draft, lead = _Draft(text), len(heading)
        for start, end, label, _ in placeholders(text):
            if label in self._placeholder_labels:
                draft.claim(start, end, LITERAL, 1.0)
        if self._allowed:
            draft.allow((a, b) for a, b, _ in self._allowed.find_all(text))
        if 0 < self._min_score < 0.5:  # candidates overlap, and are joined to keep values whole
            predictions = list(_joined(predictions))
        for entity, is_rule in chain(
            ((m, True) for m in matches), ((p, False) for p in predictions)
        ):
            start, end = max(entity.start - lead, 0), entity.end - lead
            label = _PERSON_LABELS.get(entity.label, entity.label)
            if start >= end or (draft.allowed and draft.is_allowed(start, end, label)):
                if is_rule and start < end:  # so that the network's guess at it is dropped
                    draft.reserve(start, end)
            elif lead and label == "AGE" and text.isdigit() and not _AGE.search(heading):
                continue  # a row's number, or a count
            elif label in self._keep:
                if is_rule:
                    draft.reserve(start, end)
                    draft.kept.append((start, end))
            else:
                if label == "ORG" and draft.allowed:
                    draft.reserve_allowed(start, end)
                span = (start, end) if is_rule else _widened(text, start, end, label)
                draft.claim(*span, label, score_of(entity))
        return draft

    def _with_mentions(self, draft: "_Draft", known: Mentions) -> list[Entity]:
        text, own = draft.text, Mentions()
        for value, label in dict.fromkeys((item.text, item.label) for item in draft.items):
            if label != LITERAL and may_recur(value, text):
                own.add(value, label)
        found: list[Found] = []
        for start, end in draft.kept:  # a name is hidden even in an address that is kept
            draft.taken[start:end] = bytes(end - start)
        draft.reserve_allowed(0, len(text))
        if names := {item.text for item in draft.items if item.label == "PERSON"}:
            handles = [match.span() for match in _HANDLE.finditer(text)]
            found += names_inside(text, [*draft.kept, *handles], names)
        found += own.find(text, draft.taken, known)
        for start, end, label in sorted(found, key=lambda span: span[0] - span[1]):
            if label not in self._keep:
                draft.claim(start, end, label, None)
        return sorted(draft.items, key=lambda item: item.start)


class _Draft:
    """The items of one text so far. A later one gets only the characters that are still free."""

    def __init__(self, text: str) -> None:
        self.text, self.taken = text, bytearray(len(text))
        self.items: list[Entity] = []
        self.kept: list[tuple[int, int]] = []
        self.allowed = bytearray()  # like `taken`, if the text has any allowed phrase

    def reserve(self, start: int, end: int) -> None:
        self.taken[start:end] = b"\1" * (end - start)

    def claim(self, start: int, end: int, label: str, score: float | None) -> None:
        text, spans = self.text, [(start, end)]
        if self.taken.find(_TAKEN, start, end) >= 0:
            rests = (
                _WORDS.search(text, *r.span()) for r in _FREE_RUN.finditer(self.taken, start, end)
            )
            spans = [rest.span() for rest in rests if rest]
        for span in spans:
            for line in _LINE.finditer(text, *span):
                if score == 1 or _WORDS.search(line[0]):
                    self.items.append(Entity(*line.span(), label, text=line[0], score=score))
                    self.reserve(*line.span())

    def allow(self, spans: Iterable[tuple[int, int]]) -> None:
        for start, end in spans:
            self.allowed = self.allowed or bytearray(len(self.text))
            self.allowed[start:end] = b"\1" * (end - start)

    def reserve_allowed(self, start: int, end: int) -> None:
        for run in _TAKEN_RUN.finditer(self.allowed, start, end):
            self.reserve(*run.span())

    def is_allowed(self, start: int, end: int, label: str) -> bool:
        """Allowing "Acme" allows "Acme Ltd", but not "Mara Acme" or "mara@acme.example"."""
        if label == "ORG" and (legal_form := _LEGAL_FORM.search(self.text, start, end)):
            end = legal_form.start()
        words = _WORDS.search(self.text, start, end)
        return words is not None and self.allowed.find(_FREE, *words.span()) < 0


def _widened(text: str, start: int, end: int, label: str) -> tuple[int, int]:
    if pattern := _GOES_ON.get(label):
        if rest := pattern.match(text, end, end + 60):
            end = rest.end()
        is_joined = label == "ID" and start and text[start - 1] in "-_/"
        if is_joined and (beginning := _BEGINNING.search(text, max(start - 30, 0), start)):
            start = beginning.start()
    return start, end


def _joined(entities: Sequence[Entity]) -> Iterator[Entity]:
    """Each group of overlapping entities as one, with the label of its highest-scoring member."""
    group: list[Entity] = []
    end = 0
    for entity in [*entities, None]:
        if group and (entity is None or entity.start >= end):
            best = max(group, key=score_of)
            yield Entity(group[0].start, end, best.label, score=best.score)
            group = []
        if entity:
            group.append(entity)
            end = max(end, entity.end)
