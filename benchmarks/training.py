"""Train with default settings on CoNLL-2003 English: time, memory, and F1 on dev and test.

python benchmarks/training.py CORPORA MODEL_FOLDER [--seed N]
"""

import argparse
from pathlib import Path

from measuring import percent, run_laminer, store

import laminer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    train, dev, test = (args.corpora / f"conll2003-en/eng.{s}" for s in ("train", "testa", "testb"))
    result = run_laminer("train", train, "--dev", dev, "-o", args.model, "--seed", args.seed)
    tagger = laminer.load(args.model)
    for name, path in (("dev_f1", dev), ("test_f1", test)):
        gold = laminer.read(path)
        result[name] = percent(laminer.evaluate(gold, tagger.tag_many(gold)).f1)
    store(f"training-seed-{args.seed}", result)


if __name__ == "__main__":
    main()
