"""Train the peer: spaCy's efficiency NER with static vectors, on CoNLL-2003 English.

python -m accuracy.train_spacy CORPORA SPACY_VECTORS WORK_FOLDER
"""

import argparse
import time
from pathlib import Path

import spacy
from measuring import percent, store
from spacy.cli.evaluate import evaluate
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin

import laminer
from laminer import Document


def saved(documents: list[Document], path: Path) -> str:
    vocabulary, docs = spacy.blank("en").vocab, []
    for document in documents:
        spans = [span for sentence in document.sentences for span in sentence]
        starts = [index == 0 for sentence in document.sentences for index in range(len(sentence))]
        doc = Doc(vocabulary, [document.text[a:b] for a, b in spans], sent_starts=starts)
        doc.ents = [doc.char_span(e.start, e.end, e.label) for e in document.entities]
        docs.append(doc)
    DocBin(docs=docs).to_disk(path)
    return str(path)


def train_and_score(
    training: list[Document],
    dev: list[Document],
    test: list[Document],
    vectors: Path,
    work: Path,
    patience: int = 1600,
    max_steps: int = 20_000,
) -> dict:
    """`patience` is in steps; both defaults are spaCy's."""
    splits = {"train": training, "dev": dev, "test": test}
    paths = {name: saved(documents, work / f"{name}.spacy") for name, documents in splits.items()}
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
    config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    config["training"] |= {"patience": patience, "max_steps": max_steps}
    config["paths"] |= {"train": paths["train"], "dev": paths["dev"], "vectors": str(vectors)}
    config.to_disk(work / "config.cfg")
    started = time.process_time()
    train(work / "config.cfg", work)
    result = {
        "spacy": spacy.__version__,
        "cpu_minutes": round((time.process_time() - started) / 60, 1),
    }
    for name in ("dev", "test"):
        result[f"{name}_f1"] = percent(
            evaluate(str(work / "model-best"), Path(paths[name]))["ents_f"]
        )
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "vectors", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, help="stop early, for a model that is only timed")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    splits = (
        laminer.read(args.corpora / f"conll2003-en/eng.{s}") for s in ("train", "testa", "testb")
    )
    if args.steps:
        print(train_and_score(*splits, args.vectors, args.work, max_steps=args.steps))
    else:
        store("spacy", train_and_score(*splits, args.vectors, args.work))


if __name__ == "__main__":
    main()
