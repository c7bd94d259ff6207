"""The page of `laminer evaluate --report`, from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from laminer.analysis.confidence import LOWEST_SCORE, Ranking
from laminer.analysis.mistakes import name_keys
from laminer.analysis.scores import Report, evaluate
from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats import as_items, is_path, read_annotated
from laminer.formats.io.outputs import write_file
from laminer.tagging.tagger import Tagger

Data = PathLike | Iterable[Any]


def error_report(
    gold: Data,
    predicted: Tagger | Data,
    output: PathLike,
    *,
    train: Data | None = None,
    precision: float | None = None,
    recall: float | None = None,
    strict: bool = False,
    token_level: bool = False,
) -> Report:
    """Score predictions, and write a self-contained HTML page that shows every mistake.

    Args:
        gold: Annotated documents, or a file or folder of them.
        predicted: A tagger, or its predictions for the same texts.
        output: The page to write.
        train: The training data, to tell seen names from unseen ones. A stored model knows its own.
        precision: Show the `min_score` that reaches this precision, from 0 to 1.
        recall: Likewise for recall.
        strict: As in `laminer.evaluate`.
        token_level: As in `laminer.evaluate`.

    Returns:
        The scores, as `laminer.evaluate` gives them.
    """
    from laminer.reports.pages import report_page

    aims = {k: v for k, v in {"precision": precision, "recall": recall}.items() if v is not None}
    if not all(0 <= wanted <= 1 for wanted in aims.values()):
        raise LaminerError("Give precision and recall as rates from 0 to 1, such as 0.98.")

    def read(data: Data) -> list[Document]:
        items = as_items(data)
        if Path(output).resolve() in (Path(item).resolve() for item in items if is_path(item)):
            raise LaminerError(f"{output} is both an input and the output. Choose another name.")
        return read_annotated(items)

    truth, names = read(gold), None if train is None else name_keys(read(train))
    if isinstance(predicted, Tagger):
        title, guesses = f"Mistakes of {predicted.name}", list(predicted.tag_many(truth))
        candidates = Ranking.of(truth, predicted.tag_many(truth, min_score=LOWEST_SCORE))
        if names is None and predicted.folder is not None:
            names = predicted.folder.names()
    else:
        title, guesses, candidates = "Mistakes", read(predicted), None
    report = evaluate(truth, guesses, strict=strict, token_level=token_level)
    page = report_page(title, report, truth, guesses, names=names, candidates=candidates, aims=aims)
    write_file([page], output)
    return report
