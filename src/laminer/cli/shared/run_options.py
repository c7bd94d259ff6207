"""What the commands that train have in common."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

logger = logging.getLogger(__name__)

Output = Annotated[Path, Option("--output", "-o", help="The folder to make.")]
Vectors = Annotated[
    str | None,
    Option(
        help="A word vector file or folder, an encoder's name, or none. A+B joins two tables. "
        "By default English."
    ),
]
From = Annotated[str | None, Option("--from", help="A model to fine-tune, or none.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; may be repeated.")
]
Seed = Annotated[int | None, Option(help="The same seed gives the same model.")]
Device = Annotated[str, Option(help="Where to train: cpu, cuda or mps.")]
Resume = Annotated[bool, Option("--resume", help="Continue an interrupted run.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an existing model.")]


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        logger.info("Stopped. To continue from the last finished epoch, add --resume.")
        raise
