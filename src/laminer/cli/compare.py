"""laminer compare"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.scoring import Gold, GoldPath
from laminer.cli.shared.streams import write_standard_output
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.store.catalogue import DEFAULT_MODEL, model_path
from laminer.store.hub import is_hub_name
from laminer.store.manifest import MANIFEST
from laminer.tagging.loading import load


@reads_annotations
def compare(
    gold: GoldPath,
    a: Annotated[str, Argument(help="A model, or a file of predictions.")],
    b: Annotated[str, Argument(help="Another, such as the newer one.")],
    revision: Annotated[
        list[str] | None,
        Option(help="A branch, tag or commit. Give one for each model on the hub, in order."),
    ] = None,
    as_json: options.Json = False,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Tell whether B is really better than A, and what it fixed and broke."""
    from laminer.analysis import comparison
    from laminer.reports.findings import render_comparison

    sides = [a, b]
    on_hub = [index for index, name in enumerate(sides) if _is_on_hub(name)]
    if revision and len(revision) != len(on_hub):
        raise LaminerError(
            f"Give one --revision for each model on the hub, of which there are {len(on_hub)}."
        )
    revisions = dict(zip(on_hub, revision or (), strict=False))
    truth = Gold(gold, reading)

    def predictions(index: int) -> Iterable[Document]:
        name = sides[index]
        if index in on_hub or _is_stored_model(name):
            tagger = load(name, threads=threads, device=device, revision=revisions.get(index))
            return truth.tagged_by(tagger)
        if not Path(name).exists():
            raise LaminerError(f"There is no model or file of predictions {name}.")
        return truth.read_beside(Path(name))

    result = comparison.compare(truth.documents, predictions(0), predictions(1))
    as_text = json.dumps(result.to_dict(), indent=2) + "\n"
    write_standard_output([as_text if as_json else render_comparison(result, a, b)])


def _is_stored_model(name: str) -> bool:
    if name != DEFAULT_MODEL and Path(name).is_file():
        return False
    return (model_path(name) / MANIFEST).is_file()


def _is_on_hub(name: str) -> bool:
    """A name with a suffix is taken for a missing file."""
    return is_hub_name(name, None) and not Path(name).suffix
