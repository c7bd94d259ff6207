"""Where each run's result is stored. Runs with other settings than the grid's are kept apart."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from laminer.settings import PRESETS


class Cell(NamedTuple):
    system: str
    corpus: str
    variant: str = ""  # as from `variant_of`


Results = dict[Cell, list[dict[str, Any]]]


def variant_of(overrides: Mapping[str, Any]) -> str:
    """A folder's name, such as epochs=12."""
    return quote(",".join(f"{key}={overrides[key]}" for key in sorted(overrides)), safe="=,")


def name_of(cell: Cell, seed: int) -> Path:
    return Path(cell.variant, f"{cell.system}.{cell.corpus}.{seed}")


def read_results(folder: Path) -> Results:
    results = defaultdict(list)
    for path in sorted(folder.rglob("*.json"), key=lambda path: (len(path.parts), path)):
        system, corpus, _ = path.stem.rsplit(".", 2)
        variant = "" if path.parent == folder else path.parent.name
        results[Cell(system, corpus, variant)].append(json.loads(path.read_text()))
    return dict(results)


def cells_of(results: Results, system: str, corpus: str) -> list[Cell]:
    """With each variant of the settings, the declared one first."""
    return [cell for cell in results if (cell.system, cell.corpus) == (system, corpus)]


def n_epochs(run: dict[str, Any]) -> int:
    if "curves" in run:
        return len(run["curves"]["loss"])
    return run["settings"].get("epochs") or PRESETS[run["preset"]].usual_epochs
