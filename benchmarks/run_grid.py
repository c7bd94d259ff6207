"""Run the papers' grid (grid/plan.py), or a part of it. Runs that have a result are skipped.

    python benchmarks/run_grid.py CORPORA [--systems A,B] [--corpora A,B] [--seeds 0,1]
                                  [--device cuda] [--character-lm FOLDER] [--set KEY=VALUE ...]

Networks are scored in memory, and not kept. Several of these may run at once on other parts.
Runs with --set are stored apart, so they neither replace the declared ones nor enter their means.
Then `python benchmarks/tables.py` writes the tables.
"""

import argparse
import dataclasses
import logging
import os
import subprocess
import time
from pathlib import Path

from grid import plan
from grid.corpora import read_splits
from grid.results import Cell, name_of, variant_of
from grid.scoring import case_studies, scores
from measuring import RESULTS, percent, store

from laminer import Document
from laminer.analysis.mistakes import name_keys
from laminer.layers.encoders import load_encoder
from laminer.settings import PRESETS, parse_assignments, resolve_settings
from laminer.training.data.training_data import prepare_data
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer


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

    started, cpu_started = time.perf_counter(), time.process_time()
    _, resolved = resolve_settings(preset, None, settings | {"seed": seed})
    data = prepare_data(train, dev, resolved)
    trainer = Trainer(data, resolved, Processes(args.device), load_encoder(resolved)).fit()
    stored = resolved.model_dump()
    if Path(resolved.encoder).exists():
        stored["encoder"] = Path(resolved.encoder).name
    result = {"commit": commit(), "seconds": round(time.perf_counter() - started)}
    result |= {"cpu_seconds": round(time.process_time() - cpu_started)}
    result |= {"preset": preset, "settings": stored}
    tagger, names = trainer.tagger(trainer.best), name_keys(train)
    for split, gold in (("dev", dev), ("test", test)):
        result |= {f"{split}_{key}": value for key, value in scores(tagger, gold, names).items()}
    result["best_epoch"] = trainer.best_epoch
    result["curves"] = {
        "loss": [round(epoch["loss"], 5) for epoch in trainer.history],
        "dev_f1": [percent(epoch["dev_f1"]) for epoch in trainer.history],
    }
    return result | ({"cases": case_studies(tagger, test)} if corpus == "conll-en" else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--systems", type=lambda names: names.split(","))
    parser.add_argument("--corpora", type=lambda names: names.split(","), dest="chosen")
    parser.add_argument("--seeds", type=lambda seeds: list(map(int, seeds.split(","))))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--character-lm", type=Path, help="Flair's files, or from laminer pretrain")
    parser.add_argument("--set", action="append", default=[])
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
