"""laminer train"""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import training
from laminer.cli import options
from laminer.settings import parse_assignments

logger = logging.getLogger(__name__)


def train(
    paths: Annotated[list[Path], Argument(help="Annotated files or folders.")],
    output: Annotated[Path, Option("--output", "-o", help="The model folder to make.")],
    dev: Annotated[
        Path | None, Option(help="Chooses the best epoch. By default a tenth is held out.")
    ] = None,
    preset: Annotated[
        str | None, Option(help="fast (the default), accurate, amff, multi-context or taglm.")
    ] = None,
    vectors: Annotated[
        str | None,
        Option(
            help="A word vector file or folder, an encoder's name, or none. By default English."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(help="A language model: a Hugging Face name or folder, ELMo's folder, or none."),
    ] = None,
    config: Annotated[Path | None, Option(help="A TOML file of settings.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; may be repeated.")
    ] = None,
    epochs: Annotated[
        int | None, Option(help="By default the preset's; more for tiny data.")
    ] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same model.")] = None,
    device: Annotated[str, Option(help="cpu, cuda or mps.")] = "cpu",
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing model.")] = False,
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
    """Train a model on annotated text."""
    try:
        training.train(
            paths,
            dev=dev,
            output=output,
            preset=preset,
            vectors=vectors,
            encoder=encoder,
            epochs=epochs,
            seed=seed,
            config=config,
            settings=parse_assignments(assignments or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            format=format,
            encoding=encoding,
            **options.reading(
                documents, column, layer, tag_names, annotator, skip_empty, rename, drop, annotates
            ),
        )
    except KeyboardInterrupt:
        logger.info("Stopped. To go on from the last finished epoch, add --resume.")
        raise
