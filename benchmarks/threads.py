"""Two threads against one, over more rounds than speed.py has time for. Needs an idle machine.

python benchmarks/threads.py CORPORA [MODEL]
"""

import argparse
import statistics
from pathlib import Path

from measuring import store
from news import unseen_texts
from speed import Worker

ROUNDS = 21


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", nargs="?", default="english")
    args = parser.parse_args()
    texts = unseen_texts(args.corpora)
    workers = [Worker("laminer", args.model, threads) for threads in (1, 2)]
    rounds = [[worker.ask("throughput", texts) for worker in workers] for _ in range(ROUNDS)]
    ratios = sorted(round(two / one, 2) for one, two in rounds)
    result = {
        "words_per_second": round(statistics.median(one for one, _ in rounds)),
        "two_threads_times_one": statistics.median(ratios),
        "rounds": ratios,
    }
    store("threads", result)


if __name__ == "__main__":
    main()
