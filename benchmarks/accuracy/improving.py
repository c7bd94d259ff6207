"""What `audit` finds, and what spaCy learns from few labels. Each case stores its result.

    python -m accuracy.improving audit CORPORA [--trial]
    python -m accuracy.improving spacy CORPORA literature|politics --vectors SPACY_VECTORS

A trial is for choosing settings: it uses no test data, and stores nothing.
"""

import argparse
import dataclasses
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import store

import laminer
from laminer import Document, Entity
from laminer.settings import parse_assignments

CORRUPTED_SHARE = 0.05
TOP = 100


def corrupted(documents: list[Document]) -> tuple[list[Document], dict[str, list[Entity]]]:
    """Wrong types, wrong boundaries and deletions in thirds; and by text, the true entities."""
    generator = np.random.default_rng(0)
    labels = sorted({entity.label for document in documents for entity in document.entities})
    changed, planted = [], {}
    for document in documents:
        entities = []
        for entity in document.entities:
            kind = generator.integers(3) if generator.random() < CORRUPTED_SHARE else None
            options = {
                None: [entity],
                0: [
                    Entity(entity.start, entity.end, other)
                    for other in labels
                    if other != entity.label
                ],
                1: moved_edges(document, entity) if kind == 1 else [],
            }.get(kind)
            entities += [options[generator.integers(len(options))]] if options else []
            if kind is not None:
                planted.setdefault(document.text, []).append(entity)
        changed.append(dataclasses.replace(document, entities=tuple(entities)))
    return changed, planted


def moved_edges(document: Document, entity: Entity) -> list[Entity]:
    """One token more or less at either end, without touching another entity."""
    tokens = next(s for s in document.sentences if s[0][0] <= entity.start < s[-1][1])
    own = [i for i, (start, _) in enumerate(tokens) if entity.start <= start < entity.end]
    first, last = own[0], own[-1]
    edges = [(first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1)]
    spans = [(tokens[a][0], tokens[b][1]) for a, b in edges if 0 <= a <= b < len(tokens)]
    others = [other for other in document.entities if other != entity]
    free = [(a, b) for a, b in spans if not any(a < o.end and o.start < b for o in others)]
    return [Entity(a, b, entity.label) for a, b in free]


def audit(args: argparse.Namespace) -> dict:
    documents = laminer.read(
        args.corpora / f"conll2003-en/eng.{'train' if args.trial else 'testa'}"
    )
    documents, planted = corrupted(documents[:230])
    started = time.perf_counter()
    suspects = laminer.audit(documents, settings=parse_assignments(args.set), device=args.device)

    def is_planted(suspect) -> bool:
        start, end = suspect.span
        return any(start < e.end and e.start < end for e in planted.get(suspect.document.text, ()))

    return {
        "seconds": round(time.perf_counter() - started),
        "planted": sum(map(len, planted.values())),
        f"planted_in_top_{TOP}": sum(map(is_planted, suspects[:TOP])),
        "planted_in_top_300": sum(map(is_planted, suspects[:300])),
    }


def crossner(args: argparse.Namespace, part: str) -> list[Document]:
    return laminer.read(args.corpora / f"crossner/{args.domain}/{part}.txt")


def spacy(args: argparse.Namespace) -> dict:
    """In its favour, spaCy chooses its best step on the dev file."""
    from accuracy.train_spacy import train_and_score

    with tempfile.TemporaryDirectory() as work:
        splits = (crossner(args, part) for part in ("train", "dev", "test"))
        return train_and_score(*splits, args.vectors, Path(work), patience=400)


def main() -> None:
    cases = {"audit": audit, "spacy": spacy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("domain", nargs="?", choices=["literature", "politics"])
    parser.add_argument("--trial", action="store_true")
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    threads = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count()))
    result = {"threads": threads, "changed": args.set} | cases[args.case](args)
    if args.trial:
        print(result)
    else:
        store("improving/" + "-".join(filter(None, (args.case, args.domain))), result, args.device)


if __name__ == "__main__":
    main()
