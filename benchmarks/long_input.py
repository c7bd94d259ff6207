"""The peak memory of the papers' models on very long input.

python benchmarks/long_input.py AMFF_MODEL MULTI_CONTEXT_MODEL WORK_FOLDER
"""

import argparse
import subprocess
from pathlib import Path

from measuring import run_laminer, store

LONG_TEXTS = {
    "sentence_of_5000_tokens": "Mara Voss flew to Oslo and then on to Lima " * 500,
    "document_of_5000_sentences": "Oslo won. " * 5000,
    "short_and_long_sentences": ("Yes\n\n" * 250 + "and so " * 64 + "\n\n") * 20,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("amff", "multi_context", "work"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    peaks = {}
    for name, text in LONG_TEXTS.items():
        (path := args.work / f"{name}.txt").write_text(text)
        peaks[name] = {
            preset: run_laminer("tag", path, "--model", model, stdout=subprocess.DEVNULL)["peak_mb"]
            for preset, model in (("amff", args.amff), ("multi-context", args.multi_context))
        }
    store("long_input", {"peak_mb": peaks})


if __name__ == "__main__":
    main()
