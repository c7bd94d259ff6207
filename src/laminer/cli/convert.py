"""laminer convert"""

from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.streams import check_files, write_standard_output
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import ReadOptions


@reads_annotations
def convert(
    paths: Annotated[list[str], Argument(help="Files or folders, or - for standard input.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The file to write, or the folder for brat.")
    ] = None,
    to: options.To = None,
    scheme: options.SchemeToWrite = "IOB2",
    *,
    reading: Reading,
) -> None:
    """Write annotations in another format, and say what that format cannot hold."""
    read_options = ReadOptions(**reading)
    check_files(paths, output, to)
    check_declared_paths(read_options, paths)
    found = chain.from_iterable(formats.stream(p, read_options) for p in paths)
    if output is None:
        write_standard_output(formats.render(found, to or "jsonl", scheme))
    else:
        formats.write(found, output, format=to, scheme=scheme)
