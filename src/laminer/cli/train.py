"""laminer train"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.cli.shared import options, run_options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.tag_flags import read_tag_options
from laminer.settings import DEFAULT_PRESET, PRESETS, parse_assignments
from laminer.training import api


@reads_annotations
def train(
    output: run_options.Output,
    paths: Annotated[list[Path] | None, Argument(help="Annotated files or folders.")] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(help="Raw text to learn from as well; may be repeated.")
    ] = None,
    phrases: Annotated[
        list[Path] | None, Option(help="A list of phrases that label the --unlabelled text.")
    ] = None,
    patterns: Annotated[
        list[Path] | None, Option(help="Regular expressions that label the --unlabelled text.")
    ] = None,
    dev: Annotated[
        Path | None, Option(help="Chooses the best epoch. By default a tenth is held out.")
    ] = None,
    preset: Annotated[
        str | None, Option(help=f"{', '.join(PRESETS)}. By default {DEFAULT_PRESET}.")
    ] = None,
    start_from: run_options.From = None,
    revision: options.Revision = None,
    lexicon: Annotated[
        list[Path] | None, Option(help="A phrase list to use as evidence; may be repeated.")
    ] = None,
    vectors: run_options.Vectors = None,
    encoder: Annotated[
        str | None,
        Option(help="A language model: a Hugging Face name, a folder, or none."),
    ] = None,
    config: run_options.Config = None,
    assignments: run_options.Assignments = None,
    epochs: Annotated[
        int | None, Option(help="By default the preset's; more for tiny data.")
    ] = None,
    seed: run_options.Seed = None,
    device: run_options.Device = "cpu",
    resume: run_options.Resume = False,
    overwrite: run_options.Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Train a model on annotated text, or on raw text and a list of examples."""
    rules = read_tag_options({"phrases": phrases, "patterns": patterns}, reading["encoding"])
    with run_options.resumable():
        api.train(
            paths or (),
            unlabelled=unlabelled or None,
            phrases=rules.phrases,
            patterns=rules.patterns,
            dev=dev,
            output=output,
            preset=preset,
            start_from=start_from,
            revision=revision,
            lexicon=lexicon or None,
            vectors=vectors,
            encoder=encoder,
            epochs=epochs,
            seed=seed,
            config=config,
            settings=parse_assignments(assignments or []),
            device=device,
            resume=resume,
            overwrite=overwrite,
            **reading,
        )
