"""laminer convert"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli import options
from laminer.cli.streams import check_files, write_standard_output
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions


def convert(
    paths: Annotated[list[str], Argument(help="Files or folders, or - for standard input.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write, or the folder for brat.")
    ] = None,
    to: options.To = None,
    scheme: options.SchemeToWrite = "IOB2",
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
    """Write annotations in another format, and say what that format cannot hold."""
    flags = options.reading(
        documents, column, layer, tag_names, annotator, skip_empty, rename, drop, annotates
    )
    read_options = ReadOptions(**flags)
    check_files(paths, output, to)
    check_declared_paths(read_options, paths)
    found = chain.from_iterable(formats.stream(p, format, encoding, read_options) for p in paths)
    if output is None:
        write_standard_output(formats.render(found, to or "jsonl", scheme))
    else:
        formats.write(found, output, format=to, scheme=scheme)
