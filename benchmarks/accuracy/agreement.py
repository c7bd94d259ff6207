"""Whether the compiled core finds what a release did, with that release's bundled model.

    python -m accuracy.agreement CORPORA RELEASE

RELEASE is a checkout of the release, whose own code tags for its side.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from measuring import percent, store

import laminer
from laminer import Document, core


def scores(documents: list[Document]) -> dict[tuple, float]:
    return {
        (n, e.start, e.end, e.label): e.score for n, d in enumerate(documents) for e in d.entities
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("release", type=Path)
    args = parser.parse_args()
    tagger = laminer.load(args.release / "src/laminer/bundled/english")

    def both(name: str) -> tuple[list[Document], list[Document], list[Document]]:
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "released.jsonl")
            command = [sys.executable, "-m", "laminer", "tag", args.corpora / name, "-o", output]
            subprocess.run(
                command, env=os.environ | {"PYTHONPATH": str(args.release / "src")}, check=True
            )
            given = laminer.read(args.corpora / name)
            return given, laminer.read(output), list(tagger.tag_many(given))

    _, released, now = both("unlabelled/bbc-news.jsonl.gz")
    old, new = scores(released), scores(now)
    changes = [abs(old[span] - new[span]) for span in old.keys() & new.keys()]
    gold, *sides = both("conll2003-en/eng.testb")
    result = {
        "core": core.description(),
        "bbc_entities": len(old),
        "bbc_f1": round(200 * len(changes) / (len(old) + len(new)), 3),
        "score_change": {"mean": round(mean(changes), 6), "largest": round(max(changes), 6)},
        "conll_test_released_and_now": [percent(laminer.evaluate(gold, side).f1) for side in sides],
    }
    store("agreement", result)


if __name__ == "__main__":
    main()
