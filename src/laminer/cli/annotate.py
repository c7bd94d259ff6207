"""laminer annotate"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared.reading import Reading, reads_text
from laminer.cli.shared.streams import check_files, protect_inputs
from laminer.cli.shared.tag_flags import read_tag_options
from laminer.errors import LaminerError, needs_extra
from laminer.formats.options import ReadOptions
from laminer.formats.pools import read_pool


@reads_text
def annotate(
    paths: Annotated[list[str], Argument(help="Files or folders of text to label.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The .jsonl file to write, or to continue.")
    ],
    labels: Annotated[str, Option(help="The labels to begin with: A,B")] = "",
    start_from: Annotated[
        str | None, Option("--from", help="A model that makes the first suggestions.")
    ] = None,
    phrases: Annotated[
        list[Path] | None, Option(help="A list of phrases to suggest; may be repeated.")
    ] = None,
    patterns: Annotated[
        list[Path] | None, Option(help="Regular expressions to suggest; may be repeated.")
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    *,
    reading: Reading,
) -> None:
    """Label texts on a local page, while a model learns from them and makes suggestions."""
    if output.suffix != ".jsonl":
        raise LaminerError(
            f"{output} must end in .jsonl. `laminer convert` makes other formats of it afterwards."
        )
    check_files(paths, output, None)
    protect_inputs(output, None, [*(phrases or ()), *(patterns or ())], start_from)
    with needs_extra("annotate"):
        from laminer.integrations import annotation

    rules = read_tag_options({"phrases": phrases, "patterns": patterns}, reading["encoding"])
    if not (pool := read_pool(paths, ReadOptions(**reading, for_tagging=True))):
        raise LaminerError(f"{', '.join(paths)} has no text to label.")
    named = [label.strip() for label in labels.split(",") if label.strip()]
    annotation.serve(pool, output, named, start_from, rules, port)
