"""Training on a GPU, with and without mixed precision: seconds an epoch on CoNLL-2003.

python benchmarks/gpu.py CORPORA
"""

import argparse
import time
from pathlib import Path

from measuring import percent, store

import laminer
from laminer.settings.presets import FastSettings
from laminer.training.data.corpus import prepare_corpus
from laminer.training.data.training_data import TrainingData
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer

EPOCHS = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    args = parser.parse_args()
    data = [laminer.read(args.corpora / f"conll2003-en/eng.{s}") for s in ("train", "testa")]
    training_data = TrainingData(prepare_corpus(*data, FastSettings(epochs=EPOCHS)))
    result = {}
    for name, mixed in (("float32", False), ("bfloat16", True)):
        trainer = Trainer(
            training_data, FastSettings(mixed_precision=mixed), Processes("cuda"), None
        )
        for _ in range(EPOCHS):  # the first also warms up
            started = time.perf_counter()
            trainer.run_epoch()
        seconds = round(time.perf_counter() - started, 1)
        result[name] = {
            "seconds_per_epoch": seconds,
            "dev_f1": percent(trainer.history[-1]["dev_f1"]),
        }
    store("gpu", {"epochs": EPOCHS} | result, "cuda")


if __name__ == "__main__":
    main()
