"""laminer audit"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import options, run_options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.streams import write_standard_output
from laminer.formats import read_annotated
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.settings import parse_assignments
from laminer.training.recipes import auditing


@reads_annotations
def audit(
    paths: Annotated[list[Path], Argument(help="Annotated files or folders.")],
    as_json: options.Json = False,
    top: Annotated[int, Option(min=1, help="How many to show. JSON has all.")] = 30,
    vectors: run_options.Vectors = None,
    assignments: run_options.Assignments = None,
    seed: run_options.Seed = None,
    device: run_options.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Rank likely mistakes in your labels, by cross-validation."""
    from laminer.reports.findings import render_suspects

    read_options = ReadOptions(**reading)
    check_declared_paths(read_options, paths)
    suspects = auditing.audit(
        read_annotated(paths, read_options),
        vectors=vectors,
        seed=seed,
        settings=parse_assignments(assignments or []),
        device=device,
    )
    as_text = json.dumps([suspect.to_dict() for suspect in suspects], indent=2) + "\n"
    write_standard_output([as_text if as_json else render_suspects(suspects, top)])
