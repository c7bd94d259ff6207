"""Open English text with the 18 OntoNotes labels, from en_core_web_trf and from open gold."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import laminer
from building.english_text import TEACHER, pools, social_media
from building.open_text import ENGLISH_HELD_OUT, HeldOut, first_words, most_uncertain, shuffled
from laminer import Document, Entity
from laminer.text.overlaps import overlap
from laminer.text.tokens import is_punctuation
from laminer.training.recipes.teachers import open_teacher

# Words that the teacher reads of each kind: drawn at random, then where a first student is unsure
AT_RANDOM = {
    "news": 250_000,
    "business": 350_000,
    "encyclopaedia": 120_000,
    "government": 70_000,
    "contracts": 50_000,
    "chat": 40_000,
    "speech": 40_000,
}
BY_DOUBT = {
    "news": 520_000,
    "business": 140_000,
    "encyclopaedia": 150_000,
    "government": 60_000,
    "contracts": 20_000,
    "chat": 15_000,
}
STUDENT = {
    "batch_tokens": 2500,
    "n_frequent_words": 12_000,
    "word_width": 128,
    "sentence_width": 80,
    "memory_width": 40,
    "document_width": 96,
    "word_dropout": 0.1,
    "sentence_dropout": 0.1,
    "document_dropout": 0.1,
    "learning_rate": 5e-3,
}
COARSE = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
_FINE = {"PER": "PERSON", "ORG": "ORG", "LOC": "GPE"}
_EDGES = re.compile(r"(?:the\s+|The\s+(?=\S))?[\"“]?(.+?)[\"”]?(?:\s*['’]s?)?", re.DOTALL)


def drawn_at_random(corpora: Path, teacher: str = TEACHER, *, anew: bool = False) -> list[Document]:
    """900,000 words of passages. The teacher's labels are cached, so a second call is quick.

    `anew` draws from the other end of each kind, where `labelled` seldom gets to.
    """
    kinds = {kind: pool[::-1] if anew else pool for kind, pool in pools(corpora).items()}
    held_out = HeldOut(corpora, ENGLISH_HELD_OUT)
    drawn = (first_words(filter(held_out.allows, kinds[k]), n) for k, n in AT_RANDOM.items())
    return shuffled(open_teacher(teacher).label([p for own in drawn for p in own], progress=True))


def first_student(passages: list[Document], work: Path) -> Path:
    """A briefly trained model, whose doubts choose the teacher's further text."""
    folder = work / "english-full/first-student"
    if not folder.exists():
        dev, training = passages[:600], passages[600:]
        laminer.train(training, dev=dev, output=folder, epochs=2, settings=STUDENT, resume=True)
    return folder


def labelled(corpora: Path, work: Path, teacher: str = TEACHER) -> list[Document]:
    """The passages drawn at random, and as many words again where a first student is unsure."""
    label, passages = open_teacher(teacher).label, drawn_at_random(corpora, teacher)
    kinds, held_out = pools(corpora), HeldOut(corpora, ENGLISH_HELD_OUT)
    tagger, known = laminer.load(first_student(passages, work)), {p.text for p in passages}
    for kind, limit in BY_DOUBT.items():
        pool = list(first_words((p for p in kinds[kind] if p.text not in known), 10 * limit))
        chosen = first_words(filter(held_out.allows, most_uncertain(tagger, pool)), limit)
        passages += label(list(chosen), progress=True)
    return shuffled(passages)


def posts(corpora: Path, student: Path) -> list[Document]:
    """Social media with its own names, and the first student's dates, numbers and other labels."""
    gold = list(filter(HeldOut(corpora, ENGLISH_HELD_OUT).allows, social_media(corpora)))
    return list(map(_corrected, gold, laminer.load(student).tag_many(gold, min_score=0.5)))


def _corrected(gold: Document, predicted: Document) -> Document:
    def refined(own: Entity) -> Entity:
        alike = (e for e in predicted.entities if overlap(own, e))
        labels = (e.label for e in alike if COARSE.get(e.label) == own.label or e.label == "NORP")
        return dataclasses.replace(own, label=next(labels, _FINE[own.label]))

    others = [
        entity
        for entity in predicted.entities
        if entity.label not in COARSE and not any(overlap(entity, own) for own in gold.entities)
    ]
    # The Twitter corpus marks the @ of a handle as an entity of its own.
    entities = [e for e in (*map(refined, gold.entities), *others) if not is_punctuation(e.text)]
    return dataclasses.replace(gold, entities=entities, labels=None)


def with_whole_amounts(document: Document) -> Document:
    """spaCy finds "639" in "$639m", which is one token here, so the span takes in the letters."""

    def widened(entity: Entity) -> tuple[int, int, str]:
        unit = re.match(r"(?:m|bn?|k|M|B|K|tn)\b", document.text[entity.end : entity.end + 3])
        is_cut = unit and entity.text[-1].isdigit() and entity.end not in starts
        return entity.start, entity.end + (unit.end() if is_cut else 0), entity.label

    starts = {entity.start for entity in document.entities}
    return dataclasses.replace(document, entities=list(map(widened, document.entities)))


def relabelled(documents: Iterable[Document], labels: Mapping[str, str]) -> list[Document]:
    """With only these labels, renamed, and CoNLL's edges: no leading "the" and no final 's."""

    def trimmed(entity: Entity) -> tuple[int, int, str]:
        start, end = _EDGES.fullmatch(entity.text).span(1)
        return entity.start + start, entity.start + end, labels[entity.label]

    return [
        dataclasses.replace(
            d, entities=[trimmed(e) for e in d.entities if e.label in labels], labels=None
        )
        for d in documents
    ]
