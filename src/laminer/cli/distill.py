"""laminer distill"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli import options
from laminer.cli.interruption import resumable
from laminer.settings import parse_assignments


def distill(
    teacher: Annotated[str, Argument(help="The model that labels the text.")],
    texts: Annotated[list[Path], Argument(help="Unlabelled text, like what you will tag.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the new model.")],
    train: Annotated[
        list[Path] | None, Option(help="Gold data to learn from too; may be repeated.")
    ] = None,
    dev: Annotated[
        list[Path] | None, Option(help="Gold data that chooses the best epoch; may be repeated.")
    ] = None,
    vectors: Annotated[str | None, Option(help="Word vectors. By default the teacher's.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of settings.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting; may be repeated.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the gold data.")] = None,
    seed: Annotated[int | None, Option(help="The seed of all randomness.")] = None,
    device: Annotated[str, Option(help="Where the student trains: cpu, cuda or mps.")] = "cpu",
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing model.")] = False,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    documents: options.Documents = None,
) -> None:
    """Have a slow, accurate model teach a fast one on unlabelled text."""
    from laminer.training import distillation

    with resumable():
        distillation.distill(
            teacher,
            texts,
            output=output,
            train=train or None,
            dev=dev or None,
            vectors=vectors,
            epochs=epochs,
            seed=seed,
            config=config,
            settings=parse_assignments(assignments or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            format=format,
            encoding=encoding,
            documents=documents.value if documents else None,
        )
