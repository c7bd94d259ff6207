"""laminer distill"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import options, run_options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.settings import parse_assignments
from laminer.training.recipes import distillation


@reads_annotations
def distill(
    teacher: Annotated[
        str,
        Argument(
            help="A Laminer, spaCy or Hugging Face model, or a file of any tagger's entities."
        ),
    ],
    texts: Annotated[
        list[Path] | None,
        Argument(help="Unlabelled text for a model to label, like what you will tag."),
    ] = None,
    *,
    output: run_options.Output,
    train: Annotated[
        list[Path] | None, Option(help="Gold data to learn from too; may be repeated.")
    ] = None,
    dev: Annotated[
        list[Path] | None, Option(help="Gold data that chooses the best epoch; may be repeated.")
    ] = None,
    revision: options.Revision = None,
    start_from: run_options.From = None,
    from_revision: Annotated[str | None, Option(help="The same for the model of --from.")] = None,
    vectors: Annotated[
        str | None, Option(help="Word vectors. By default a Laminer teacher's, or English.")
    ] = None,
    config: run_options.Config = None,
    assignments: run_options.Assignments = None,
    epochs: Annotated[int | None, Option(help="Passes over the gold data.")] = None,
    seed: run_options.Seed = None,
    device: run_options.Device = "cpu",
    resume: run_options.Resume = False,
    overwrite: run_options.Overwrite = False,
    reading: Reading,
) -> None:
    """Have a slow, accurate tagger teach a fast model. The label options are for the teacher."""
    with run_options.resumable():
        distillation.distill(
            teacher,
            texts or None,
            output=output,
            train=train or None,
            dev=dev or None,
            revision=revision,
            start_from=start_from,
            start_revision=from_revision,
            vectors=vectors,
            epochs=epochs,
            seed=seed,
            config=config,
            settings=parse_assignments(assignments or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            **reading,
        )
