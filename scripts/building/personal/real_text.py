"""Text that people wrote, under the model's labels, and copies of it with other values planted."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from building.english_text import social_media
from building.personal.messages import LABEL_OF, LABELS, Piece, document_of
from building.personal.values import Values
from laminer import Document, Entity

_FROM_TEACHER = {
    "PERSON": "PERSON",
    "GPE": "LOCATION",
    "LOC": "LOCATION",
    "FAC": "LOCATION",
    "ORG": "ORG",
    "NORP": "GROUP",
    "DATE": "DATE",
}
_FROM_TAB = {"PERSON": "PERSON", "LOC": "LOCATION", "ORG": "ORG", "CODE": "ID", "DATETIME": "DATE"}
_SUM = re.compile(
    r"(?=.*\d)(?=.*(?:\b[A-Z]{3}\b|[£€$]|euro|lira|zloty|kron|pound|schilling|franc))"
)
_OCCUPATION = re.compile(r"[a-z ]+(?:er|or|ist|ant|ent|man|ian)s?")
_FROM_SLOT = {
    "ADDRESS": r"address",
    "PHONE": r"phone",
    "PERSON": r"^(artist|directed_by|doctor_name|recipient_account_name)$",
    "LOCATION": r"city|^(area|where_to|origin|from_location|to_location)$",
    "DATE": r"date",
}
_MONTHS = "January February March April May June July August September October November December"
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in _MONTHS.split())
_CALENDAR = rf"\b(?:{_MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(?:1[89]|20)\d\d|\d+/\d+)\b"
_DAY = r"\b\d\d?(?:st|nd|rd|th)?\b"
# From the first to the last part that names a day, month or year: not "late" or "three weeks".
_DATE = re.compile(rf"(?:{_DAY} (?:of )?)?{_CALENDAR}(?:[ ,./-]+(?:of )?(?:{_CALENDAR}|{_DAY}))*")
_AGE = re.compile(r"\d\d?-years?-old|\d\d?(?= years? (?:old|of age))|(?<=age )\d\d?|^\d\d$")
_AGE_CUE = re.compile(r"(?:aged?|age of|[a-z],) $")
_HONORIFIC = re.compile(r"\b(?:Mrs?|Ms|Miss|Dr|Prof|Sir)\.? $")
_ROAD = re.compile(r"\b(?:Street|St\.?|Avenue|Ave\.?|Road|Boulevard|Drive|Lane)$")
_JOB = re.compile(
    r"(?:\b(?:is|was|am|as)|,) an? ((?:[a-z]+ )?(?:lawyer|teacher|professor|engineer|journalist"
    r"|analyst|nurse|scientist|economist|researcher|manager|director|writer|officer|consultant))\b"
)
# The teacher has no label for these, and the network must not learn that they are harmless.
_UNLABELLED = re.compile(r"@|\d{5}|\d{3}[-. ]\d{4}|\b(?:Suite|Floor|Box) \d")
_PLANTED = {
    "LOCATION": ["city", "city", "city", "country", "region"],
    "ADDRESS": ["address", "street"],
    "ORG": ["org"],
    "DATE": ["date"],
    "PHONE": ["phone"],
    "ID": ["id"],
}


def _narrowed(text: str, start: int, end: int, label: str) -> Iterator[Entity]:
    """Other annotators' spans, as this model marks them."""
    name, before = text[start:end], text[max(start - 12, 0) : start]
    if label == "DATE":
        age = _AGE.search(name)
        if age and (age[0] != name or not name.isdigit() or _AGE_CUE.search(before)):
            yield Entity(start + age.start(), start + age.end(), "AGE")
        else:
            yield from (
                Entity(start + m.start(), start + m.end(), label) for m in _DATE.finditer(name)
            )
        return
    start += 4 * (name[:4].lower() == "the " and len(name) > 4)
    end -= 2 * (name[-2:] in ("'s", "’s") and end - start > 2)
    if label == "PERSON" and (honorific := _HONORIFIC.search(before)):
        start -= len(honorific[0])
    yield Entity(start, end, "ADDRESS" if label == "LOCATION" and _ROAD.search(name) else label)


def _document(text: str, spans: list[tuple[int, int, str]]) -> Document:
    spans = spans + [(*job.span(1), "JOB") for job in _JOB.finditer(text)]
    entities: list[Entity] = []
    for span in sorted(spans):
        for entity in _narrowed(text, *span):
            if not entities or entity.start >= entities[-1].end:
                entities.append(entity)
    return Document(text, entities)


def from_teacher(documents: list[Document]) -> list[Document]:
    """Passages with OntoNotes' labels. The court cases and the dialogues have better ones."""
    return [
        _document(
            d.text,
            [
                (e.start, e.end, _FROM_TEACHER[e.label])
                for e in d.entities
                if e.label in _FROM_TEACHER
            ],
        )
        for d in documents
        if d.sentences is None
        and not _UNLABELLED.search(d.text)
        and not str(d.id).startswith(("001-", "train/"))
    ]


def _records(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def court_cases(corpora: Path) -> list[Document]:
    """The training cases of TAB, with its annotators' edges. The state and the public bodies that
    they left visible stay visible, but every name and calendar date is marked.
    """
    cases = []
    for record in _records(corpora / "tab/train.jsonl.gz"):
        text, entities = record["text"], list[Entity]()
        for span in sorted(record["entities"], key=lambda span: span["start"]):
            start, end = span["start"], span["end"]
            label = _tab_label(text[start:end], span["label"], span["identifier"] != "NO_MASK")
            if label and (not entities or start >= entities[-1].end):
                entities.append(Entity(start, end, label))
        cases.append(Document(text, entities))
    return cases


def _tab_label(name: str, label: str, identifies: bool) -> str | None:
    if not identifies and not (label == "PERSON" or (label == "DATETIME" and _DATE.search(name))):
        return None
    if label == "QUANTITY":
        return "AMOUNT" if _SUM.match(name) else None
    if label == "DEM":
        return "GROUP" if name.istitle() else "JOB" if _OCCUPATION.fullmatch(name) else None
    return "AGE" if re.search(r"\bold\b|\bage", name) else _FROM_TAB.get(label)


def dialogues(corpora: Path) -> Iterator[Document]:
    """Turns of SGD, without those whose slots may or may not be names, such as a venue."""
    unclear = re.compile(r"name|venue|location|destination|airport|station|album|title")
    for record in _records(corpora / "sgd/train.jsonl.gz"):
        for turn in re.finditer(".+", record["text"]):
            spans, is_clear = [], True
            for span in record["spans"]:
                if turn.start() <= span["start"] < span["end"] <= turn.end():
                    slot = span["label"].split(".")[1]
                    label = next((k for k, v in _FROM_SLOT.items() if re.search(v, slot)), None)
                    is_clear &= bool(label) or not unclear.search(slot)
                    if label:
                        spans.append(
                            (span["start"] - turn.start(), span["end"] - turn.start(), label)
                        )
            document = _document(turn[0], spans)
            if is_clear and not re.search(r"[a-z,] [A-HJ-Z]", _outside(document)):
                yield document


def _outside(document: Document) -> str:
    return "".join("#" if label else text for text, label in _pieces(document))


def posts(corpora: Path) -> Iterator[Document]:
    """Social media, for names in careless spelling. Its corpora disagree about @handles."""
    names = {"PER": "PERSON", "LOC": "LOCATION", "ORG": "ORG"}
    for post in social_media(corpora):
        if "@" not in post.text and "http" not in post.text:
            entities = [replace(e, label=names[e.label]) for e in post.entities]
            yield Document(post.text, entities, labels=LABELS - {"DATE", "GROUP", "AGE", "PHONE"})


def _pieces(document: Document) -> Iterator[Piece]:
    position = 0
    for entity in document.entities:
        yield document.text[position : entity.start], None
        yield entity.text, entity.label
        position = entity.end
    yield document.text[position:], None


def planted(document: Document, values: Values, share: float, unchanged: str = "") -> Document:
    """A copy in which that share of the values is replaced, each in the same way throughout."""
    random, chosen = values.random, dict[Piece, Piece]()

    def other(text: str, label: str | None, before: str) -> Piece:
        slots = _PLANTED.get(label or "")
        if label == "PERSON":
            slots = ["other"] if " " in text else ["given", "surname"]
            slots = ["titled", "other"] if _HONORIFIC.match(text.split()[0] + " ") else slots
        elif label == "LOCATION" and before.endswith((" at ", " to ", " from ", " in ")):
            slots = [*_PLANTED[label], "address", "street"]
        elif label == "DATE" and not (" " in text and _DATE.fullmatch(text)):
            slots = None
        if not slots or label == unchanged or random.random() >= share:
            return text, label
        slot = random.choice(slots)
        return values.draw(slot), LABEL_OF[slot]

    pieces: list[Piece] = []
    for piece in _pieces(document):
        if piece not in chosen:
            chosen[piece] = other(*piece, pieces[-1][0] if pieces else "")
        pieces.append(chosen[piece])
    return document_of(pieces)
