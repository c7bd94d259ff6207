"""F1 away from the training format: raw text, other letter case, other kinds of text.

python benchmarks/robustness.py CORPORA CONLL_MODEL NCBI_MODEL
"""

import argparse
import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import percent, store

import laminer
from laminer import Document, Entity, Tagger


def f1(tagger: Tagger, gold: list[Document]) -> float:
    return percent(laminer.evaluate(gold, tagger.tag_many(gold)).f1)


def without_misc(documents: list[Document]) -> list[Document]:
    return [dataclasses.replace(d, labels=frozenset({"PER", "ORG", "LOC"})) for d in documents]


def raw(documents: list[Document]) -> list[Document]:
    """Running text, with no trace of the given tokens or sentences."""
    return [Document(d.text.replace("\n", " "), d.entities, labels=d.labels) for d in documents]


def recased(documents: list[Document], change: Callable[[str], str]) -> list[Document]:
    return [
        Document(
            change(d.text),
            tuple(Entity(entity.start, entity.end, entity.label) for entity in d.entities),
            sentences=d.sentences,
        )
        for d in documents
    ]


def pubtator_abstracts(path: Path) -> list[Document]:
    """Title, a space and the abstract, with the four kinds of disease as one label."""
    documents = []
    for record in path.read_text("utf-8").strip().split("\n\n"):
        title, abstract, *mentions = record.strip("\n").split("\n")
        text = " ".join(line.split("|", 2)[2] for line in (title, abstract))
        spans = (mention.split("\t")[1:3] for mention in mentions)
        documents.append(Document(text, tuple(Entity(int(a), int(b), "Disease") for a, b in spans)))
    return documents


def calibration_error(tagger: Tagger, gold: list[Document]) -> float:
    """The gap between score and precision, averaged over entities in ten bins of score."""
    gaps = np.zeros(10)
    count = 0
    for truth, guess in zip(gold, tagger.tag_many(gold), strict=True):
        right = {(entity.start, entity.end, entity.label) for entity in truth.entities}
        for e in guess.entities:
            gaps[min(int(e.score * 10), 9)] += e.score - ((e.start, e.end, e.label) in right)
            count += 1
    return round(float(np.abs(gaps).sum() / count), 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "conll_model", "ncbi_model"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    conll = laminer.read(args.corpora / "conll2003-en/eng.testb")
    pud = without_misc(laminer.read(args.corpora / "uner-en-pud/en_pud-ud-test.iob2"))
    tweets = without_misc(laminer.read(args.corpora / "btc/f.conll"))
    result = {}
    for name, tagger in (("conll", laminer.load(args.conll_model)), ("english", laminer.load())):
        result[name] = {
            "conll_test": f1(tagger, conll),
            "conll_test_lower_case": f1(tagger, recased(conll, str.lower)),
            "conll_test_capitals": f1(tagger, recased(conll, str.upper)),
            "conll_test_calibration_error": calibration_error(tagger, conll),
            "pud_tokens": f1(tagger, pud),
            "pud_raw": f1(tagger, raw(pud)),
            "btc_f": f1(tagger, tweets),
        }
    ncbi, tagger = args.corpora / "ncbi-disease", laminer.load(args.ncbi_model)
    result["ncbi"] = {
        "tokens": f1(tagger, laminer.read(ncbi / "conll-mtl/test.tsv")),
        "raw": f1(tagger, pubtator_abstracts(ncbi / "pubtator/NCBItestset_corpus.txt")),
    }
    store("robustness", result)


if __name__ == "__main__":
    main()
