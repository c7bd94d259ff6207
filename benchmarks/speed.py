"""Words a second, raw text in and entities out, on one thread, beside spaCy in the same run.

    python benchmarks/speed.py CORPORA MODEL_FOLDER SPACY_MODEL_FOLDER

The text is BBC news, which neither model has seen. Each round loads both models anew, so no cache
is warm, and takes other articles. Words are counted between white space.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import statistics
import time
from collections.abc import Iterable
from pathlib import Path

import spacy
from measuring import store

import laminer

ROUNDS = 5
SPACY_BATCH_SIZES = (8, 32, 128)


def seconds(results: Iterable[object]) -> float:
    started = time.perf_counter()
    for _ in results:
        pass
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpora", "model", "spacy_model"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    articles = [d.text for d in laminer.read(args.corpora / "unlabelled/bbc-news.jsonl.gz")]

    nlp, trial = spacy.load(args.spacy_model), articles[-128:]
    seconds(nlp.pipe(trial))
    batch_size = min(SPACY_BATCH_SIZES, key=lambda n: seconds(nlp.pipe(trial, batch_size=n)))
    rounds = []
    for number in range(ROUNDS):
        texts = articles[number::ROUNDS]
        words = sum(len(text.split()) for text in texts)
        tagger, nlp = laminer.load(args.model, threads=1), spacy.load(args.spacy_model)
        ours = words / seconds(tagger.tag_many(texts))
        theirs = words / seconds(doc.ents for doc in nlp.pipe(texts, batch_size=batch_size))
        rounds.append({"laminer": round(ours), "spacy": round(theirs), "ratio": ours / theirs})
    medians = {key: round(statistics.median(r[key] for r in rounds), 2) for key in rounds[0]}
    ratios = [round(r["ratio"], 2) for r in rounds]
    store("speed", {"median": medians, "ratios": ratios, "spacy_batch_size": batch_size})


if __name__ == "__main__":
    main()
