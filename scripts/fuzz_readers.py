"""Damage sample files at random, and report whatever a reader raises that is no LaminerError.

    python scripts/fuzz_readers.py --seconds 600 inline uima

Without names, every reader that has a sample gets that much CPU time. A file that fails is kept.
"""

import argparse
import json
import logging
import random
import re
import sys
import tempfile
import time
import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import laminer
from laminer import formats
from laminer.formats import registry
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Problems

SAMPLES = Path(__file__).parent.parent / "tests/formats/samples"
_PIECES = re.compile(r"\w+|\s|.", re.DOTALL)
_TEXTS = [*"\n\t\r ,;|\"'<>/()[]{}#*-_=&\\", "", "\n\n", "O", "B-", "I-X", "0", "-1", "9" * 5000]
_TEXTS += [
    "🎉",
    "²",
    "\ufeff",
    "\x0c",
    "\u2028",
    "-DOCSTART-",
    "```",
    "&#0;",
    "\\ud800",
    "[" * 1200,
]
_VALUES = [
    None,
    True,
    0,
    -1,
    10**9,
    1.5,
    float("nan"),
    "",
    "O",
    "x",
    [],
    {},
    [[]],
    [{}],
    [None],
    [0, 1],
]


def samples() -> dict[str, list[Path]]:
    """The sample files of each reader."""
    found = defaultdict(list)
    for path in sorted(SAMPLES.rglob("*")):
        if path.is_dir() or path == SAMPLES / "expected.jsonl":
            continue
        found[registry.detect(InputFile(path, "utf-8"), ReadOptions()).name].append(path)
    return found


def damaged(text: str, chance: random.Random) -> str:
    if chance.random() < 0.7:
        for parts in ([text], text.splitlines()):
            with suppress(ValueError):
                values = [_damaged_value(json.loads(part), chance) for part in parts]
                return "".join(json.dumps(value) + "\n" for value in values)
    pieces = text.splitlines(True) if chance.random() < 0.3 else _PIECES.findall(text)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(pieces) + 1)
        new = chance.choice([_TEXTS, pieces or _TEXTS, [""]])
        pieces[at : at + chance.choice([0, 1, 1, 1, 3, 10_000])] = [chance.choice(new)]
    return "".join(pieces)


def _damaged_value(value: Any, chance: random.Random) -> Any:
    """With one part, at any depth, replaced or removed."""
    if not value or not isinstance(value, list | dict) or chance.random() < 0.12:
        return chance.choice([*_VALUES, [value], {"text": value}])
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = _damaged_value(value[key], chance)
    return value


def trials(reader: str, paths: list[Path], seed: int, folder: Path) -> Iterator[tuple[Path, str]]:
    """For ever, a damaged file and the traceback that it caused, which should be empty."""
    chance = random.Random(seed)
    texts = [(path.suffix, path.read_text("utf-8")) for path in paths]
    while True:
        suffix, text = chance.choice(texts)
        path = folder / f"{reader}{suffix}"
        path.write_bytes(damaged(text, chance).encode("utf-8", "replace"))
        options = ReadOptions(
            format=chance.choice([None, reader]),
            for_tagging=chance.random() < 0.2,
            problems=Problems(thorough=chance.random() < 0.3),
        )
        try:
            with suppress(laminer.LaminerError):
                for document in formats.read_whole(path, options):
                    assert all(
                        document.text[e.start : e.end] == e.text != "" for e in document.entities
                    )
        except Exception:
            yield path, traceback.format_exc()
        else:
            yield path, ""


def main() -> int:
    known = samples()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=", ".join(sorted(known)))
    parser.add_argument("--seconds", type=float, default=10, help="CPU time for each reader")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.readers) - known.keys():
        parser.error(f"there is no sample for {', '.join(unknown)}")
    logging.getLogger("laminer").setLevel(logging.ERROR)
    folder, faults = Path(tempfile.mkdtemp(prefix="laminer-fuzz-")), set()
    for reader in arguments.readers or sorted(known):
        deadline = time.process_time() + arguments.seconds
        for count, (path, fault) in enumerate(
            trials(reader, known[reader], arguments.seed, folder), 1
        ):
            if (
                fault
                and (where := tuple(re.findall(r"File .*laminer.*", fault)[-1:])) not in faults
            ):
                faults.add(where)
                print(f"{path.rename(path.with_stem(f'{reader}-{count}'))}:\n{fault}")
            if time.process_time() > deadline:
                print(f"{reader}: {count:,} files", flush=True)
                break
    print(f"{len(faults)} distinct fault(s)")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
