"""How long the annotation page waits for its next text, and for a new model.

    python annotation.py CORPORA

The pool is 100,000 distinct texts: NCBI-disease's training sentences, each with several numbers.
Their gold labels stand in for the person. A file with 200 labelled texts is resumed, and then a
text is decided every quarter of a second while models are trained.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from measuring import store

import laminer
from laminer import Document

N_TEXTS, N_LABELLED, N_DECISIONS = 100_000, 200, 100


def measure(client: httpx.Client, gold: list[Document]) -> dict[str, float]:
    def decide() -> tuple[float, bool]:
        text = client.get("/next").json()["text"]
        entities = gold[int(text["text"].rpartition(" ")[2]) % len(gold)].entities
        decision = {"key": text["key"], "spans": [(e.start, e.end, e.label) for e in entities]}
        started = time.perf_counter()
        status = client.post("/decisions", json=decision).raise_for_status().json()["status"]
        return 1000 * (time.perf_counter() - started), status["training"]

    def seconds_until_trained_on(n_texts: int) -> float:
        started = time.perf_counter()
        while (client.get("/status").json()["status"]["trained_on"] or 0) < n_texts:
            time.sleep(0.1)
        return round(time.perf_counter() - started, 1)

    first = seconds_until_trained_on(N_LABELLED)
    for _ in range(4):
        decide()
    later = seconds_until_trained_on(N_LABELLED + 1)
    waits = []
    for _ in range(N_DECISIONS):
        time.sleep(0.25)
        waits.append(decide())
    return {
        "seconds to the first model, with loading PyTorch": first,
        "seconds to a new model": later,
        "decisions": len(waits),
        "decisions while training": sum(is_training for _, is_training in waits),
        "median ms to the next text": round(median(wait for wait, _ in waits), 1),
        "longest ms to the next text": round(max(waits)[0], 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    path = parser.parse_args().corpora / "ncbi-disease/conll-mtl/train.tsv"
    gold = laminer.read(path, documents="paragraph")
    random.Random(0).shuffle(gold)
    texts = [f"{gold[n % len(gold)].text} {n}" for n in range(N_TEXTS)]
    with tempfile.TemporaryDirectory() as folder:
        pool, output = Path(folder, "pool.txt"), Path(folder, "labelled.jsonl")
        pool.write_text("\n".join(texts), "utf-8")
        laminer.write([Document(texts[n], gold[n].entities) for n in range(N_LABELLED)], output)
        command = [sys.executable, "-m", "laminer", "annotate", pool, "-o", output, "--port=0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                address = next(m[0] for line in server.stderr if (m := re.search(r"http\S+", line)))
                with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                    store("few_labels/annotation", measure(client, gold))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
