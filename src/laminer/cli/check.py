"""laminer check"""

import json
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli import options
from laminer.cli.streams import write_standard_output
from laminer.errors import LaminerError
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.formats.problems import UNREADABLE, Problems


def check(
    paths: Annotated[
        list[str], Argument(help="Annotated files or folders, such as train, dev and test.")
    ],
    as_json: options.Json = False,
    scheme: Annotated[
        str | None, Option(help="The scheme that tags must follow. By default it is detected.")
    ] = None,
    documents: options.Documents = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    layer: options.Layer = None,
    tag_names: options.TagNames = None,
    annotator: options.Annotator = None,
    skip_empty: options.SkipEmpty = False,
    rename: options.Rename = None,
    drop: options.Drop = None,
    annotates: options.Annotates = None,
) -> None:
    """Count the entities of annotated files, and list every problem with its line and remedy."""
    from laminer.analysis.checks import check_corpora
    from laminer.reports.checks import render_checks

    flags = options.reading(
        documents, column, layer, tag_names, annotator, skip_empty, rename, drop, annotates
    )
    problems = Problems(thorough=True)
    read_options = ReadOptions(scheme=scheme, problems=problems, **flags)
    check_declared_paths(read_options, paths)
    corpora = {
        path: formats.read_whole(path, format, encoding, read_options)
        for path in dict.fromkeys(paths)
    }
    report = check_corpora(corpora, problems)
    shown = json.dumps(report.to_dict(), indent=2) + "\n" if as_json else render_checks(report)
    write_standard_output([shown])
    if count := problems.counts[UNREADABLE]:
        _, place, message = next(p for p in problems.kept if p.kind == UNREADABLE)
        first = message if str(place) in message else f"{place}: {message}"
        raise LaminerError(f"{count:,} part(s) cannot be read. The first: {first}")
