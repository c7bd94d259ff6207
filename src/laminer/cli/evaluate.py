"""laminer evaluate"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.analysis import scores
from laminer.cli import options
from laminer.cli.streams import write_standard_output
from laminer.errors import LaminerError
from laminer.formats import read_annotated
from laminer.formats.labels import Relabelling, check_declared_paths
from laminer.formats.options import ReadOptions
from laminer.tagging.folder import DEFAULT_MODEL
from laminer.tagging.runtime import load


def evaluate(
    gold: Annotated[Path, Argument(help="The file or folder with the right entities.")],
    model: Annotated[str | None, Option(help="The model to score. By default english.")] = None,
    predictions: Annotated[
        Path | None, Option(help="A file of predictions to score instead of a model.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with rates from 0 to 1.")] = False,
    strict: Annotated[
        bool, Option("--strict", help="Leave out entities whose tags break their scheme.")
    ] = False,
    token_level: Annotated[
        bool, Option("--token-level", help="Score each token's tag instead of whole entities.")
    ] = False,
    scheme: Annotated[
        str | None, Option(help="The tag scheme of both files. By default it is detected.")
    ] = None,
    documents: options.Documents = None,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    device: options.Device = "cpu",
    column: options.Column = None,
    layer: options.Layer = None,
    tag_names: options.TagNames = None,
    annotator: options.Annotator = None,
    skip_empty: options.SkipEmpty = False,
    rename: options.Rename = None,
    drop: options.Drop = None,
    annotates: options.Annotates = None,
) -> None:
    """Score a model, or a file of predictions, against annotated text."""
    from laminer.reports.terminal import render_scores

    if model is not None and predictions is not None:
        raise LaminerError("Give either --model or --predictions, not both.")
    flags = options.reading(
        documents, column, layer, tag_names, annotator, skip_empty, rename, drop, annotates
    )
    read_options = ReadOptions(scheme=scheme, **flags)
    check_declared_paths(read_options, [gold])
    truth = read_annotated(gold, format, encoding, read_options)
    if not any(document.entities for document in truth):
        raise LaminerError(
            f"There are no entities in {gold}, so there is nothing to score against."
        )
    if predictions is not None:
        guesses = iter(read_annotated(predictions, format, encoding, read_options))
    else:
        guesses = load(model or DEFAULT_MODEL, threads=threads, device=device).tag_many(truth)
        # The model's labels are renamed and dropped too, as those of a file of predictions are.
        relabel = Relabelling(ReadOptions(rename=flags["rename"], drop=flags["drop"]))
        guesses = (relabel(guess, None) for guess in guesses)
    report = scores.evaluate(truth, guesses, strict=strict, token_level=token_level)
    shown = json.dumps(report.to_dict(), indent=2) + "\n" if as_json else render_scores(report)
    write_standard_output([shown])
