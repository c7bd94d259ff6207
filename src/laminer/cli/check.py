"""laminer check"""

import json
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli import options
from laminer.cli.reading import Reading, reads_annotations
from laminer.cli.streams import write_standard_output
from laminer.errors import LaminerError
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.formats.problems import UNREADABLE, Problems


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
    from laminer.analysis.checks import check_corpora
    from laminer.reports.checks import render_checks

    problems = Problems(thorough=True)
    read_options = ReadOptions(scheme=scheme, problems=problems, **reading)
    check_declared_paths(read_options, paths)
    corpora = {path: formats.read_whole(path, read_options) for path in dict.fromkeys(paths)}
    report = check_corpora(corpora, problems)
    shown = json.dumps(report.to_dict(), indent=2) + "\n" if as_json else render_checks(report)
    write_standard_output([shown])
    if count := problems.counts[UNREADABLE]:
        _, place, message = next(p for p in problems.kept if p.kind == UNREADABLE)
        first = message if str(place) in message else f"{place}: {message}"
        raise LaminerError(f"{count:,} part(s) cannot be read. The first: {first}")
