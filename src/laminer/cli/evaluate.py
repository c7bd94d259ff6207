"""laminer evaluate"""

import json
import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from laminer.analysis import scores
from laminer.analysis.confidence import LOWEST_SCORE, Ranking
from laminer.analysis.mistakes import name_keys
from laminer.cli.shared import options
from laminer.cli.shared.reading import Reading, reads_annotations
from laminer.cli.shared.scoring import Gold, GoldPath
from laminer.cli.shared.streams import protect_inputs, write_standard_output
from laminer.errors import LaminerError, printable
from laminer.formats.io.outputs import write_file
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of

logger = logging.getLogger(__name__)


@reads_annotations
def evaluate(
    gold: GoldPath,
    model: Annotated[str | None, Option(help="The model to score. By default english.")] = None,
    revision: options.Revision = None,
    predictions: Annotated[
        Path | None, Option(help="A file of predictions to score instead of a model.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with rates from 0 to 1.")] = False,
    report: Annotated[Path | None, Option(help="An HTML page to write, with the mistakes.")] = None,
    train: Annotated[
        list[Path] | None, Option(help="For the report: the training data, if no model knows it.")
    ] = None,
    precision: Annotated[
        float | None, Option(min=0, max=1, help="Find the --min-score for this precision.")
    ] = None,
    recall: Annotated[
        float | None, Option(min=0, max=1, help="Find the --min-score for this recall.")
    ] = None,
    strict: Annotated[
        bool, Option("--strict", help="Leave out entities whose tags break their scheme.")
    ] = False,
    token_level: Annotated[
        bool, Option("--token-level", help="Score each token's tag instead of whole entities.")
    ] = False,
    scheme: Annotated[
        str | None, Option(help="The tag scheme of both files. By default it is detected.")
    ] = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    *,
    reading: Reading,
) -> None:
    """Score a model, or a file of predictions, against annotated text."""
    from laminer.reports.findings import render_threshold, threshold_for
    from laminer.reports.terminal import render_scores

    if (model or revision) is not None and predictions is not None:
        raise LaminerError("Give either --model or --predictions, not both.")
    protect_inputs(report, None, filter(None, [gold, predictions, *(train or ())]), model)
    truth = Gold(gold, reading | {"scheme": scheme})
    names = name_keys(d for path in train for d in truth.read_beside(path)) if train else None
    aims = {k: v for k, v in {"precision": precision, "recall": recall}.items() if v is not None}
    if predictions is not None:
        guesses = truth.read_beside(predictions)
        ranking = Ranking.of(truth.documents, guesses)
    else:
        folder = ModelFolder.open(model or DEFAULT_MODEL, revision)
        tagger, names = tagger_of(folder, threads, device), names or folder.names()
        guesses, ranking = list(truth.tagged_by(tagger)), None
        if report or aims:
            ranking = Ranking.of(truth.documents, truth.tagged_by(tagger, LOWEST_SCORE))
    result = scores.evaluate(truth.documents, guesses, strict=strict, token_level=token_level)
    _note_unmarked_labels(result)
    if report is not None:
        from laminer.reports.pages import report_page

        title = f"{predictions or model or DEFAULT_MODEL} on {gold}"
        page = report_page(
            title, result, truth.documents, guesses, names=names, candidates=ranking, aims=aims
        )
        write_file([page], report)
        logger.info(f"Wrote {report}.")

    fields: dict[str, Any] = result.to_dict()
    shown = render_scores(result)
    for aim, wanted in aims.items():
        if ranking is None:
            raise LaminerError(f"--{aim} needs predictions, each with a score.")
        point = threshold_for(ranking, aim, wanted)
        fields[f"threshold_for_{aim}"] = point and point._asdict()
        shown += render_threshold(aim, wanted, point)
    write_standard_output([json.dumps(fields, indent=2) + "\n" if as_json else shown])


def _note_unmarked_labels(report: scores.Report) -> None:
    marked = [label for label, score in report.by_label.items() if score.gold]
    if unmarked := [label for label in report.by_label if label not in marked]:
        logger.info(
            printable(
                f"The gold data has no {', '.join(unmarked)}, so those predictions count as wrong. "
                f"If it does not mark them, add --annotates {','.join(marked)}."
            )
        )
