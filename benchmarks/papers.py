"""The papers' models on their case studies, and their memory on very long input.

python benchmarks/papers.py CORPORA AMFF_MODEL MULTI_CONTEXT_MODEL WORK_FOLDER
"""

import argparse
import subprocess
from pathlib import Path

from measuring import run_laminer, store

import laminer
from laminer import Document, Tagger

AMFF_CASE = "Washington University, which is located in Missouri, is named after George Washington."
# Chen et al.'s Table 7 quotes these from CoNLL-2003's test set.
MULTI_CONTEXT_CASES = ("LITTLE TO MISS CAMPESE FAREWELL", "play at the Melbourne Cricket Ground")
LONG_TEXTS = {
    "sentence_of_5000_tokens": "Mara Voss flew to Oslo and then on to Lima " * 500,
    "document_of_5000_sentences": "Oslo won. " * 5000,
    "short_and_long_sentences": ("Yes\n\n" * 250 + "and so " * 64 + "\n\n") * 20,
}


def found(tagger: Tagger, document: Document, quote: str) -> list[str]:
    start = document.text.index(quote)
    entities = tagger.tag(document).entities
    return [
        f"{e.text} {e.label} {e.score:.2f}" for e in entities if 0 <= e.start - start < len(quote)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "amff", "multi_context", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    # First, while this process is small: on Linux a child's peak starts at its parent's.
    peaks = {}
    for name, text in LONG_TEXTS.items():
        (path := args.work / f"{name}.txt").write_text(text)
        peaks[name] = {
            preset: run_laminer("tag", path, "--model", model, stdout=subprocess.DEVNULL)["peak_mb"]
            for preset, model in (("amff", args.amff), ("multi-context", args.multi_context))
        }

    cases = {AMFF_CASE: found(laminer.load(args.amff), Document(AMFF_CASE), AMFF_CASE)}
    tagger = laminer.load(args.multi_context)
    test = laminer.read(args.corpora / "conll2003-en/eng.testb")
    for quote in MULTI_CONTEXT_CASES:
        document = next(document for document in test if quote in document.text)
        sentence = next(line for line in document.text.splitlines() if quote in line)
        cases[quote] = {
            "in_document": found(tagger, document, quote),
            "alone": found(tagger, Document.from_tokens([sentence.split()]), quote),
        }
    store("papers", {"cases": cases, "peak_mb": peaks})


if __name__ == "__main__":
    main()
