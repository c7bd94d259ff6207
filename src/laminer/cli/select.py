"""laminer select"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.analysis.selection import CANDIDATE_SCORE, choose
from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_text
from laminer.cli.shared.streams import check_files, protect_inputs, write_standard_output
from laminer.errors import LaminerError
from laminer.formats.options import ReadOptions
from laminer.formats.pools import read_pool, without
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.tagging.loading import load

logger = logging.getLogger(__name__)


@reads_text
def select(
    paths: Annotated[list[str], Argument(help="Files or folders of text to choose from.")],
    number: Annotated[int, Option("--number", "-n", min=1, help="How many texts to choose.")] = 50,
    model: options.Model = DEFAULT_MODEL,
    revision: options.Revision = None,
    exclude: Annotated[
        list[Path] | None, Option(help="Texts that are labelled already; may be repeated.")
    ] = None,
    to: options.To = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
    scheme: options.SchemeToWrite = "IOB2",
    threads: options.Threads = None,
    device: options.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Choose the texts that are most worth labelling next, with the model's entities."""
    check_files([*paths, *map(str, exclude or ())], output, to)
    protect_inputs(output, to, (), model)
    tagger = load(model, threads=threads, device=device, revision=revision)
    labelled = read_pool(exclude or (), ReadOptions(encoding=reading["encoding"], for_tagging=True))
    pool = without(read_pool(paths, ReadOptions(**reading, for_tagging=True)), labelled)
    if not pool:
        raise LaminerError(f"{', '.join(paths)} has no text that is still to be labelled.")
    if len(pool) < number:
        logger.warning(f"There are only {len(pool):,} distinct texts to choose from.")
    indices = choose(list(tagger.tag_many(pool, min_score=CANDIDATE_SCORE)), number, labelled)
    chosen = tagger.tag_many(pool[index] for index in indices)
    if output is None:
        write_standard_output(formats.render(chosen, to or "jsonl", scheme))
    else:
        formats.write(chosen, output, format=to, scheme=scheme)
