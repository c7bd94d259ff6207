"""The open gold and text of the seven languages of `multilingual`."""

import dataclasses
from collections.abc import Iterable, Mapping
from pathlib import Path

import laminer
from building import english_text
from building.open_text import articles, first_words, passages, shuffled
from laminer import Document
from laminer.text.overlaps import nest

ENCODER = "FacebookAI/xlm-roberta-base"
MULTILINGUAL_HELD_OUT = ("conll2003-de", "conll2002-nl", "uner-de-pud", "uner-pt-pud", "wikineural")
TEXT_FILES = {
    "de": ["wikipedia-de", "wikipedia2-de"],
    "es": ["wikipedia-es"],
    "fr": ["wikipedia-fr"],
    "it": ["wikipedia-it", "wikinews-it"],
    "nl": ["wikipedia-nl"],
    "pt": ["wikipedia-pt", "wikipedia-sentences-pt"],
}
_LABELS = {label: label for label in ("PER", "ORG", "LOC")}
_WINER_LABELS = {"Person": "PER", "Organization": "ORG", "Location": "LOC"}


def gold(corpora: Path) -> dict[str, list[Document]]:
    """Shuffled documents by language."""

    def read(*names: str, **options: str) -> list[Document]:
        return [d for name in names for d in laminer.read(corpora / name, **options)]

    germeval = read("germeval2014/NER-de-dev.tsv", "germeval2014/NER-de-test.tsv")
    bosque = read("uner-pt-bosque/pt_bosque-ud-train.iob2.gz")
    return {
        "de": outermost(germeval, _LABELS),
        "fr": outermost(read("winer-fr/winer-fr.jsonl.gz"), _WINER_LABELS),
        "pt": outermost(bosque, _LABELS),
        "en": outermost(read(english_text.WIKIGOLD), _LABELS),
    }


def outermost(documents: Iterable[Document], labels: Mapping[str, str]) -> list[Document]:
    """With only those outermost entities that have one of `labels`, under its new name."""

    def flat(document: Document) -> Document:
        outer = (entity for entity, depth, _ in nest(document.entities) if not depth)
        entities = [
            dataclasses.replace(e, label=labels[e.label]) for e in outer if e.label in labels
        ]
        return dataclasses.replace(document, entities=tuple(entities), labels=None)

    return shuffled(map(flat, documents))


def split_off_dev(documents: list[Document], words: int) -> tuple[list[Document], list[Document]]:
    dev = list(first_words(documents, words))
    return documents[len(dev) :], dev


def pools(corpora: Path) -> dict[str, list[Document]]:
    """Shuffled passages of each language."""
    english = english_text.pools(corpora)
    return {"en": shuffled([*english["news"][:5000], *english["encyclopaedia"][:5000]])} | {
        language: shuffled(
            passage
            for name in names
            for key, text in articles(corpora / f"open-text/other/{name}.jsonl.gz")
            for passage in passages(key, text)
        )
        for language, names in TEXT_FILES.items()
    }
