"""Raw text in and entities out, beside the peers in the same run. Needs an idle machine.

    python benchmarks/speed.py CORPORA SPACY_TRAINED NAME=MODEL ... [--spacy NAME=FOLDER] [--bert]

SPACY_TRAINED is from accuracy/train_spacy.py. The text is BBC news that no model has seen, and
words are counted between white space. Each system runs in a process of its own, pinned to as many
cores as it has threads. They take turns, in several rounds, and each round loads a Laminer model
anew, so that its word cache is cold. The first model is also timed as a command and as a server.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from measuring import store
from news import unseen_texts
from speed_paths import command_line, large_document, served, start_up

from laminer import core

ROUNDS = 7
PEER = "spacy-trained"
SLOW_WORDS, SPACY_WORDS = 500, 12_000  # a round's share for systems that would take minutes


class Worker:
    def __init__(self, kind: str, model: str, threads: int) -> None:
        limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
        command = [
            sys.executable,
            Path(__file__).with_name("speed_worker.py"),
            kind,
            model,
            str(threads),
        ]
        started = time.perf_counter()
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | limits,
        )
        self.ask("latency", ["Mara Voss flew to Oslo."])
        self.start_up = time.perf_counter() - started

    def ask(self, task: str, texts: list[str]) -> float:
        print(json.dumps([task, texts]), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


def first_words(texts: list[str], n_words: float) -> list[str]:
    chosen = []
    for text in texts:
        if n_words <= 0:
            break
        chosen.append(text)
        n_words -= len(text.split())
    return chosen


def multiply_adds(model: Path, texts: list[str]) -> float | None:
    """Per word of text, in the matrix products of a `fast` network's BiLSTM and what follows it.

    The work per distinct word is left out, as caches spare most of it.
    """
    from laminer.store.folder import ModelFolder
    from laminer.text.tokens import split_text

    folder = ModelFolder.open(str(model))
    if folder.manifest.preset != "fast":
        return None
    per_token = ("sentence_lstm.state", "memory.", "reader.", "sentence_scores", "document_scores")
    size = sum(w.size for name, w in folder.weights().items() if name.startswith(per_token))
    n_tokens = sum(len(split_text(text, folder.manifest.token_rule)) for text in texts)
    return size * n_tokens / sum(len(text.split()) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("spacy_trained")
    parser.add_argument("models", nargs="+")
    parser.add_argument("--spacy", action="append", default=[], help="a further pipeline")
    parser.add_argument("--bert", action="store_true", help="also time dslim/bert-base-NER")
    parser.add_argument("--name", default="speed", help="of the stored result")
    args = parser.parse_args()
    texts = unseen_texts(args.corpora)
    sentences = [s + "." for text in texts for s in text.split(". ") if 15 <= len(s.split()) <= 25]
    systems = {PEER: ("spacy", args.spacy_trained, SPACY_WORDS)}
    for name, _, model in (assignment.partition("=") for assignment in args.models):
        is_slow = Path(model, "encoder.onnx").exists()
        systems[name] = ("laminer", model, SLOW_WORDS if is_slow else float("inf"))
        if is_slow:
            systems[f"{name}-encoder-in-pytorch"] = ("pytorch", model, SLOW_WORDS)
    for name, _, folder in (assignment.partition("=") for assignment in args.spacy):
        systems[name] = ("spacy", folder, SPACY_WORDS)
    if args.bert:
        systems["bert"] = ("bert", "", SLOW_WORDS)
    first, _, model = args.models[0].partition("=")
    systems[f"{first}-without-the-core"] = ("onnx", model, float("inf"))

    # spaCy has no second thread to use, only further processes.
    workers = {
        (name, threads): Worker(kind, model, threads)
        for name, (kind, model, _) in systems.items()
        for threads in ((1, 2) if kind in ("laminer", "bert") else (1,))
    }
    speeds = {key: [] for key in workers}
    latencies, peaks = {name: [] for name in systems}, []
    for number in range(ROUNDS):
        rotated = texts[number * 60 :] + texts[: number * 60]
        for (name, threads), worker in workers.items():
            n_words = systems[name][2]
            speeds[name, threads].append(worker.ask("throughput", first_words(rotated, n_words)))
            if threads == 1:
                own = sentences[number::ROUNDS][: 3 if n_words == SLOW_WORDS else 100]
                latencies[name].append(worker.ask("latency", own))
        peaks.append(workers[PEER, 1].ask("matrix_peak", []))

    def ratios(upper: tuple[str, int], lower: tuple[str, int]) -> list[float]:
        return sorted(round(a / b, 2) for a, b in zip(speeds[upper], speeds[lower], strict=True))

    result = {"core": core.description(), "matrix_peak_gmacs": round(max(peaks) / 1e9, 1)}
    result["systems"] = {}
    for name, (kind, model, _) in systems.items():
        own = result["systems"][name] = {
            "words_per_second": round(statistics.median(speeds[name, 1])),
            "times_spacy": ratios((name, 1), (PEER, 1)),
            "sentence_ms": round(1000 * statistics.median(latencies[name]), 3),
            "start_up_seconds": round(workers[name, 1].start_up, 2),
            "peak_mb": round(workers[name, 1].ask("peak_mb", [])),
        }
        if (name, 2) in workers:
            own["two_threads_words_per_second"] = round(statistics.median(speeds[name, 2]))
            own["two_threads_times_one"] = ratios((name, 2), (name, 1))
        for other in (a.partition("=")[0] for a in args.spacy if kind == "laminer"):
            own[f"times_{other}"] = ratios((name, 1), (other, 1))
        if (peer := (f"{name}-encoder-in-pytorch", 1)) in workers:
            own["times_pytorch"] = ratios((name, 1), peer)
        if kind == "laminer" and (work := multiply_adds(model, texts)):
            own["share_of_matrix_peak"] = round(work * own["words_per_second"] / max(peaks), 2)
    model, peer = systems[first][1], workers[PEER, 1]
    result["command"] = (
        command_line(model, args.corpora) | start_up(model) | large_document(model, texts)
    )
    result["server"] = served(model, texts)
    spacy = peer.ask("throughput", first_words(texts, SPACY_WORDS))
    result["server"]["times_spacy"] = round(result["server"]["words_per_second"] / spacy, 1)
    store(args.name, result)


if __name__ == "__main__":
    main()
