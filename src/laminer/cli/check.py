"""laminer check"""

import json
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.streams import write_standard_output
from laminer.errors import LaminerError
from laminer.formats.problems import UNREADABLE


@reads_annotations
def check(
    paths: Annotated[
        list[str], Argument(help="Annotated files or folders, such as train, dev and test.")
    ],
    as_json: options.Json = False,
    scheme: Annotated[
        str | None, Option(help="The scheme that tags must follow. By default it is detected.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Count the entities of annotated files, and list every problem with its line and remedy."""
    from laminer.analysis import checks
    from laminer.reports.checks import render_checks

    report = checks.check(paths, scheme=scheme, **reading)
    shown = json.dumps(report.to_dict(), indent=2) + "\n" if as_json else render_checks(report)
    write_standard_output([shown])
    if unreadable := [problem for problem in report.problems if problem.kind == UNREADABLE]:
        _, place, message = unreadable[0]
        first = message if str(place) in message else f"{place}: {message}"
        raise LaminerError(f"{len(unreadable):,} part(s) cannot be read. The first: {first}")
