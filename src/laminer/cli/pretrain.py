"""laminer pretrain"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import run_options
from laminer.cli.shared.reading import Reading, reads_text
from laminer.settings import parse_assignments
from laminer.training.recipes import pretraining


@reads_text
def pretrain(
    texts: Annotated[list[Path], Argument(help="Raw text, like what you will tag.")],
    output: run_options.Output,
    config: run_options.Config = None,
    assignments: run_options.Assignments = None,
    epochs: Annotated[int | None, Option(help="Passes over the text.")] = None,
    seed: run_options.Seed = None,
    device: run_options.Device = "cpu",
    resume: run_options.Resume = False,
    overwrite: run_options.Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Train character language models on raw text, for `train --encoder`."""
    with run_options.resumable():
        pretraining.pretrain(
            texts,
            output=output,
            epochs=epochs,
            seed=seed,
            config=config,
            settings=parse_assignments(assignments or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            **reading,
        )
