"""Openly licensed text, cut into passages for a teacher and kept apart from the test sets."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import laminer
from laminer import Document

# A transformer's time grows with padding and overlapping windows, and this avoids both.
MAX_WORDS = 64
_SHARED_WORDS = 8
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{40}[^\n.!?:\"”)]) *\n(?=[^\n])|(?<=[^\n]) *\n(?=[a-z])")
_SENTENCE_END = re.compile(r"(?<=[^\sA-Z.]{3}[.!?;])\s+(?=[\"“„«(]?[A-ZÀ-Þ])|(?<=[.!?][\"”])\s+")
# Wikinews and Wikipedia lost names with their templates: "the of Brazil, , at".
_GAP = re.compile(
    r"(?:^|\s)[,.;)]|\([\s,;]|\(\)|\"\"|\S  \S|\s['’]s\b|\s-[a-z]|[<>{}|]|\[\[|formula_"
    r"|\b(?:[Tt]he|[Aa]n?|[Hh]is|[Ii]ts|[Tt]heir) (?:of|in|on|at|and|for|to|by|with|from|was|is|"
    r"were|has|had|have|said|the|which|that|as|will|would)\b"
    r"|\b(?:of|at|from|between|against|by) (?:of|in|on|at|and|said|was|is|has|had|which|to)\b"
    r"|\b(?:[Mm]inister|[Pp]resident|[Ss]ecretary|[Ss]pokes\w+|[Ll]eader|[Cc]oach|[Ss]enator|"
    r"[Dd]irector|[Gg]overnor) (?:said|told|stated|announced|has|was)\b"
)

HELD_OUT = {
    "conll2003-en": ["eng.testa", "eng.testb"],
    "conll2003-de": ["dev.txt", "test.txt"],
    "conll2002-nl": ["ned.testa", "ned.testb"],
    "ontonotes5": ["dev.txt.gz", "test.txt.gz"],
    "btc": ["f.conll", "h.conll"],
    "uner-en-pud": ["en_pud-ud-test.iob2"],
    "uner-de-pud": ["de_pud-ud-test.iob2.gz"],
    "uner-pt-pud": ["pt_pud-ud-test.iob2.gz"],
    "crossner": ["*/dev.txt", "*/test.txt"],
    "wikineural": ["*/val.conllu.gz"],
    "tab": ["dev.jsonl.gz"],
}
ENGLISH_HELD_OUT = ("conll2003-en", "ontonotes5", "btc", "uner-en-pud", "crossner", "tab")


class HeldOut:
    """Dev and test sets. A text that shares eight words in a row with one, or a whole sentence of
    four or more, may not be trained on.
    """

    def __init__(self, corpora: Path, names: Iterable[str]) -> None:
        self._runs: set[int] = set()
        for name in names:
            for pattern in HELD_OUT[name]:
                paths = sorted((corpora / name).glob(pattern))
                if not paths:
                    raise FileNotFoundError(corpora / name / pattern)
                for document in (d for path in paths for d in laminer.read(path)):
                    self._runs.update(
                        run for line in document.text.split("\n") for run in _runs(line)
                    )

    def allows(self, document: Document) -> bool:
        return all(self._runs.isdisjoint(_runs(line)) for line in document.text.split("\n"))


def _runs(text: str) -> Iterator[int]:
    words = re.findall(r"\w+", text.lower())
    if len(words) >= 4:
        for first in range(max(len(words) - _SHARED_WORDS, 0) + 1):
            yield hash(tuple(words[first : first + _SHARED_WORDS]))


def articles(path: Path) -> Iterator[tuple[str, str]]:
    """The id and text of each line of a gzipped JSON-lines file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            yield str(record["id"]), record["text"]


def passages(name: str, text: str, *, has_gaps: bool = False) -> Iterator[Document]:
    """Whole sentences of one paragraph, with `name` as their id."""
    for paragraph in _WRAPPED_LINE.sub(" ", text).split("\n"):
        sentences: list[str] = []
        n_words = 0
        for sentence in _SENTENCE_END.split(paragraph.strip()):
            length = sentence.count(" ") + 1
            is_usable = length <= 2 * MAX_WORDS and not (has_gaps and _GAP.search(sentence))
            if sentences and (n_words + length > MAX_WORDS or not is_usable):
                yield Document(" ".join(sentences), id=name)
                sentences, n_words = [], 0
            if is_usable and sentence:
                sentences.append(" ".join(sentence.split()))
                n_words += length
        if sentences:
            yield Document(" ".join(sentences), id=name)


def n_words(document: Document) -> int:
    return document.text.count(" ") + 1


def first_words(documents: Iterable[Document], limit: float) -> Iterator[Document]:
    for document in documents:
        if limit <= 0:
            return
        limit -= n_words(document)
        yield document


def shuffled(documents: Iterable[Document]) -> list[Document]:
    """The distinct texts, in an order that is the same in every run."""
    distinct = list({document.text: document for document in documents}.values())
    random.Random(0).shuffle(distinct)
    return distinct


def most_uncertain(tagger: laminer.Tagger, documents: list[Document]) -> list[Document]:
    """Ordered by the mistakes that the tagger expects for each word that a teacher must read."""

    def doubt(tagged: Document) -> float:
        return sum(min(e.score, 1 - e.score) for e in tagged.entities) / (n_words(tagged) + 12)

    doubts = list(map(doubt, tagger.tag_many(documents, min_score=0.15)))
    return [documents[i] for i in sorted(range(len(doubts)), key=doubts.__getitem__, reverse=True)]
