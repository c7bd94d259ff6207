"""Start-up, memory over a long stream, and time against document length and number of labels.

python benchmarks/scale.py time|memory CORPORA WORK_FOLDER
"""

import argparse
import itertools
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
from measuring import run_laminer, store

import laminer
from laminer.decoding.decoder import Decoder
from laminer.text.tagset import TagSet


def tag(*arguments: object) -> dict[str, float]:
    return run_laminer("tag", *arguments, stdout=subprocess.DEVNULL)


def stream(texts: list[str], n_words: int, path: Path) -> dict[str, float]:
    """The articles over and over, each time with ten words that never come again."""
    with path.open("w") as file:
        for number, text in enumerate(itertools.cycle(texts)):
            text += "".join(f" id{number}x{index}" for index in range(10))
            print(json.dumps({"text": text}), file=file)
            if (n_words := n_words - len(text.split())) <= 0:
                break
    return tag(path, "--threads", 1)


def one_line(text: str, size: int, path: Path) -> dict[str, float]:
    path.write_text((text * (1 + size // len(text)))[:size], "utf-8")
    return tag(path)


def decoding_microseconds(n_labels: int) -> float:
    """Per token, on scores like a trained model's: one tag well ahead, every eighth an entity."""
    generator, tags = np.random.default_rng(0), TagSet(tuple(map(str, range(n_labels))))
    emissions = generator.normal(0, 2, (8000, len(tags))).astype(np.float32)
    favoured = np.full(8000, tags.outside)
    favoured[::8] = tags.block("S").start + generator.integers(n_labels, size=1000)
    emissions[np.arange(8000), favoured] += 15
    moves = generator.normal(0, 0.5, (1, len(tags), len(tags))).astype(np.float32)
    decoder = Decoder(tags, moves, moves[:, 0], moves[:, 1])
    timings = []
    for _ in range(5):
        started = time.perf_counter()
        decoder.decode(emissions, [80] * 100, 0)
        timings.append(time.perf_counter() - started)
    return round(min(timings) / 8000 * 1e6, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["time", "memory"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    paths = sorted((args.corpora / "unlabelled").glob("*.jsonl.gz"))
    texts = [document.text for path in paths for document in laminer.read(path)]
    scratch = args.work / "input"
    if args.measure == "memory":
        peaks = {n: stream(texts, n, scratch)["peak_mb"] for n in (2_000_000, 20_000_000)}
        store("scale-memory", {"peak_mb_by_words": peaks})
        return
    line = " ".join(" ".join(text.split()) for text in texts)
    starts = [tag("--text", "Mara Voss flew to Oslo.")["seconds"] for _ in range(11)]
    sizes = (100_000, 1_000_000, 10_000_000)
    result = {
        "start_seconds": statistics.median(starts),
        "one_line_of_characters": {size: one_line(line, size, scratch) for size in sizes},
        "x_dot_repeated": {size: one_line("x.", size, scratch) for size in sizes},
        "decoding_microseconds_by_labels": {n: decoding_microseconds(n) for n in (4, 25, 100, 250)},
    }
    store("scale-time", result)


if __name__ == "__main__":
    main()
