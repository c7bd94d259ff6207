"""F1 away from the training format: raw text, other letter case, other kinds of text.

    python -m accuracy.robustness CORPORA NAME MODEL [--only SET]

MODEL is a model of CoNLL's labels, or `bert` for the peer. NAME names the result.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from measuring import percent, store

import laminer
from laminer import Document, Entity
from laminer.analysis.confidence import Ranking

WITHOUT_MISC = ["PER", "ORG", "LOC"]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("name")
    parser.add_argument("model")
    parser.add_argument("--only")
    args = parser.parse_args()
    conll = laminer.read(args.corpora / "conll2003-en/eng.testb")
    pud = laminer.read(args.corpora / "uner-en-pud/en_pud-ud-test.iob2", annotates=WITHOUT_MISC)
    sets = {"pud_tokens": pud}
    sets["btc_f"] = laminer.read(args.corpora / "btc/f.conll", annotates=WITHOUT_MISC)
    result = {}
    if args.model == "bert":
        from accuracy.bert_ner import BertNer

        tagger = BertNer(threads=1)
    else:
        tagger = laminer.load(args.model, threads=1)
        sets |= {"pud_raw": raw(pud), "conll_test": conll}
        sets["conll_test_lower_case"] = recased(conll, str.lower)
        sets["conll_test_capitals"] = recased(conll, str.upper)
    for name in [args.only] if args.only else sets:
        tagged = list(tagger.tag_many(sets[name]))
        result[name] = percent(laminer.evaluate(sets[name], tagged).f1)
        if name == "conll_test":
            result["calibration_error"] = round(Ranking.of(conll, tagged).calibration_error(), 4)
    store(f"robustness/{args.name}", result)


if __name__ == "__main__":
    main()
