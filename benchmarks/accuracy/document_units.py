"""What should a document be in a file that marks none? Dev F1 for both answers.

python -m accuracy.document_units CORPORA WORK_FOLDER
"""

import argparse
from pathlib import Path

from measuring import percent, store

import laminer
from laminer import Document, Entity
from laminer.formats.columns.grouping import SENTENCES_PER_RUN, shared_rare_words

CORPORA = {
    "ncbi-disease": ("ncbi-disease/conll-mtl/train.tsv", "ncbi-disease/conll-mtl/devel.tsv"),
    "wnut17": ("wnut17/wnut17train.conll", "wnut17/emerging.dev.conll"),
}
EPOCHS = 10


def words(sentence: Document) -> list[str]:
    return [sentence.text[start:end] for start, end in sentence.sentences[0]]


def runs(sentences: list[Document], length: int) -> list[Document]:
    documents = []
    for first in range(0, len(sentences), length):
        run, entities, offset = sentences[first : first + length], [], 0
        for sentence in run:
            entities += [
                Entity(e.start + offset, e.end + offset, e.label) for e in sentence.entities
            ]
            offset += len(sentence.text) + 1
        documents.append(Document.from_tokens(map(words, run), entities=tuple(entities)))
    return documents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    result = {}
    for name, paths in CORPORA.items():
        splits = [laminer.read(args.corpora / path, documents="paragraph") for path in paths]
        near, far = shared_rare_words([words(sentence) for sentence in splits[0]])
        result[name] = {"shared_with_next": near, "shared_with_distant": far}
        for length in (1, SENTENCES_PER_RUN):
            training, dev = (runs(split, length) for split in splits)
            model = args.work / f"{name}-{length}"
            if not model.exists():
                laminer.train(training, dev=dev, output=model, epochs=EPOCHS, resume=True)
            report = laminer.evaluate(dev, laminer.load(model).tag_many(dev))
            result[name][f"dev_f1_in_runs_of_{length}"] = percent(report.f1)
    store("document_units", result)


if __name__ == "__main__":
    main()
