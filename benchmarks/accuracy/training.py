"""Train with a preset's defaults on CoNLL-2003 English: time, memory, and F1 on dev and test.

python -m accuracy.training CORPORA MODEL_FOLDER [--preset NAME] [--seed N] [--epochs N]
                              [--device D] [--set KEY=VALUE ...] [--name RESULT]
"""

import argparse
import json
import os
from pathlib import Path

from measuring import percent, run_laminer, store

import laminer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--preset", default="fast")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--name")
    args = parser.parse_args()
    train, dev, test = (args.corpora / f"conll2003-en/eng.{s}" for s in ("train", "testa", "testb"))
    options = "--dev", dev, "-o", args.model, "--preset", args.preset, "--seed", args.seed
    options += ("--epochs", args.epochs) if args.epochs else ()
    options += ("--device", args.device, *(f"--set={change}" for change in args.set))
    result = run_laminer("train", train, *options)
    result["threads"] = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count()))
    manifest = json.loads((args.model / "model.json").read_text())
    result["dev_f1"] = percent(manifest["dev_scores"]["f1"])
    result["changed"] = args.set
    result["epochs"] = len(manifest["training"]["history"])
    result["best_epoch"] = manifest["training"]["best_epoch"]
    gold, tagger = laminer.read(test), laminer.load(args.model, threads=result["threads"])
    tagged = list(tagger.tag_many(gold))
    result["test_f1"] = percent(laminer.evaluate(gold, tagged).f1)
    result["test_token_f1"] = percent(laminer.evaluate(gold, tagged, token_level=True).f1)
    store(f"training/{args.name or args.preset}-seed-{args.seed}", result, args.device)


if __name__ == "__main__":
    main()
