"""Run the papers' grid (grid/plan.py), or a part of it. Runs that have a result are skipped.

    python benchmarks/run_grid.py CORPORA [--systems A,B] [--corpora A,B] [--seeds 0,1]
                                  [--device cuda] [--character-lm FOLDER] [--set KEY=VALUE ...]

An interrupted run goes on from its last epoch. Several of these may run at once on other parts.
Runs with --set are stored apart, so they neither replace the declared ones nor enter their means.
Then `python benchmarks/tables.py` writes the tables.
"""

import argparse
import dataclasses
import json
import logging
import os
import shutil
import subprocess
import time
from pathlib import Path

from grid import plan
from grid.corpora import read_splits
from grid.results import Cell, name_of, variant_of
from measuring import RESULTS, percent, store

import laminer
from laminer import Document
from laminer.settings import PRESETS, parse_assignments


def commit() -> str:
    """LAMINER_COMMIT names it for a copy of the code that has no repository."""
    command = ["git", "describe", "--always", "--dirty"]
    return os.environ.get("LAMINER_COMMIT") or subprocess.check_output(command, text=True).strip()


def marking_own_labels(*splits: list[Document]) -> list[list[Document]]:
    labels = frozenset(entity.label for document in splits[0] for entity in document.entities)
    return [[dataclasses.replace(d, labels=labels) for d in split] for split in splits]


def run(args: argparse.Namespace, cell: Cell, seed: int) -> dict:
    (preset, settings), corpus = plan.SYSTEMS[cell.system], cell.corpus
    defaults = PRESETS[preset].model_fields
    if corpus in plan.OTHER_LANGUAGES:
        wanted = (key for key in plan.MULTILINGUAL if defaults[key].default != "none")
        settings = {key: plan.MULTILINGUAL[key] for key in wanted} | settings
    if preset == "contextual-strings":
        settings = settings | {"encoder": str(args.character_lm)}
    settings = settings | parse_assignments(args.set)
    train, dev, test = read_splits(args.corpora, corpus)
    if preset == "collabonet":
        train, dev, test = marking_own_labels(train, dev, test)
        train += marking_own_labels(read_splits(args.corpora, plan.COLLABORATORS[corpus])[0])[0]

    model = args.work / name_of(cell, seed)
    resumed = any(model.parent.glob(f"{model.name}.*"))  # then only the last part is timed
    started, cpu_started = time.perf_counter(), time.process_time()
    options = {"preset": preset, "settings": settings, "seed": seed, "device": args.device}
    laminer.train(train, dev=dev, output=model, resume=True, overwrite=True, **options)
    result = {"commit": commit(), "seconds": round(time.perf_counter() - started)}
    result |= {"cpu_seconds": round(time.process_time() - cpu_started), "resumed": resumed}
    stored = json.loads((model / "model.json").read_text())["settings"]
    result |= {"preset": preset, "settings": stored}
    tagger = laminer.load(model, threads=int(os.environ.get("OMP_NUM_THREADS", 0)) or None)
    for name, gold in (("dev", dev), ("test", test)):
        tagged = list(tagger.tag_many(gold))
        result[f"{name}_f1"] = percent(laminer.evaluate(gold, tagged).f1)
        result[f"{name}_token_f1"] = percent(laminer.evaluate(gold, tagged, token_level=True).f1)
    if not args.keep:
        shutil.rmtree(model)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--systems", type=lambda names: names.split(","))
    parser.add_argument("--corpora", type=lambda names: names.split(","), dest="chosen")
    parser.add_argument("--seeds", type=lambda seeds: list(map(int, seeds.split(","))))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--character-lm", type=Path, help="Flair's files, or from laminer pretrain")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--work", type=Path, default=Path(__file__).parent / "work")
    parser.add_argument("--keep", action="store_true", help="keep the models in the work folder")
    args = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    filters = args.systems, args.chosen, args.seeds
    chosen = [
        r for r in plan.runs() if all(not f or x in f for x, f in zip(r, filters, strict=True))
    ]
    if not chosen:
        parser.error("the grid has no such run")
    for system, corpus, seed in chosen:
        cell = Cell(system, corpus, variant_of(parse_assignments(args.set)))
        name = f"grid/{name_of(cell, seed)}"
        if system == "contextual-strings" and not args.character_lm:
            print(f"{name} needs --character-lm, and is skipped.")
        elif not (RESULTS / f"{name}.json").exists():
            print(name, flush=True)
            store(name, run(args, cell, seed), args.device)


if __name__ == "__main__":
    main()
