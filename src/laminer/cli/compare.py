"""laminer compare"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument

from laminer.cli import options
from laminer.cli.reading import Reading, reads_annotations
from laminer.cli.scoring import Gold, GoldPath
from laminer.cli.streams import write_standard_output
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.hub import is_hub_name
from laminer.store.manifest import MANIFEST
from laminer.tagging.loading import load


@reads_annotations
def compare(
    gold: GoldPath,
    a: Annotated[str, Argument(help="A model, or a file of predictions.")],
    b: Annotated[str, Argument(help="Another, such as the newer one.")],
    as_json: options.Json = False,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Tell whether B is really better than A, and what it fixed and broke."""
    from laminer.analysis import comparison
    from laminer.reports.findings import render_comparison

    truth = Gold(gold, reading)

    def predictions(name: str) -> Iterable[Document]:
        path = Path(name)
        if name == DEFAULT_MODEL or (path / MANIFEST).is_file():
            return truth.tagged_by(load(name, threads=threads, device=device))
        if path.exists():
            return truth.read_beside(path)
        if is_hub_name(name, None) and not path.suffix:
            return truth.tagged_by(load(name, threads=threads, device=device))
        raise LaminerError(f"There is no model or file of predictions {name}.")

    result = comparison.compare(truth.documents, predictions(a), predictions(b))
    as_text = json.dumps(result.to_dict(), indent=2) + "\n"
    write_standard_output([as_text if as_json else render_comparison(result, a, b)])
