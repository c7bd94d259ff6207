"""A student whose only gold labels are CoNLL-2003's training set, and its F1.

    python -m accuracy.distillation CORPORA TEACHER MODEL [--seed N] [--device D]
                                      [--set KEY=VALUE ... --name TRIAL]

TEACHER is `accurate`, trained on the same set. A trial is scored on dev alone.
"""

import argparse
import json
import time
from pathlib import Path

from measuring import percent, store
from news import teaching_texts

import laminer
from laminer.settings import parse_assignments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "teacher", "model"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--name")
    args = parser.parse_args()
    train, dev, test = (args.corpora / f"conll2003-en/eng.{s}" for s in ("train", "testa", "testb"))
    texts, started = teaching_texts(args.corpora), time.perf_counter()
    tagger = laminer.distill(
        args.teacher,
        texts,
        output=args.model,
        train=train,
        dev=dev,
        vectors="english",
        seed=args.seed,
        device=args.device,
        settings=parse_assignments(args.set),
        resume=True,
    )
    manifest = json.loads((args.model / "model.json").read_text())
    result = {
        "seconds": round(time.perf_counter() - started),
        "words": sum(len(document.text.split()) for document in texts),
        "changed": args.set,
        "dev_f1": percent(manifest["dev_scores"]["f1"]),
    }
    if args.name is None:
        gold = laminer.read(test)
        result["test_f1"] = percent(laminer.evaluate(gold, tagger.tag_many(gold)).f1)
    store(f"students/{args.name or 'default'}-seed-{args.seed}", result, args.device)


if __name__ == "__main__":
    main()
