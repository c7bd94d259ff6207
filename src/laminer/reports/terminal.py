"""Entities and scores on a terminal. Users' text is never read as markup or as escape codes."""

import zlib
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from laminer.analysis.scores import Report, Score
from laminer.documents import Document
from laminer.errors import printable

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red")


def print_documents(documents: Iterable[Document]) -> None:
    console = Console()
    for document in documents:
        if document.source is not None and document.id == document.source.path:
            console.print(Text(printable(document.source.path), "dim"))
        console.print(highlighted(document), soft_wrap=True)


def highlighted(document: Document) -> Text:
    """The text with each entity as `[name LABEL]`, which also reads without colour."""
    shown = Text()
    position = 0
    # At one offset, entities close before others open, and inner ones close first.
    edges = sorted(
        [(entity.start, 1, index) for index, entity in enumerate(document.entities)]
        + [(entity.end, 0, -index) for index, entity in enumerate(document.entities)]
    )
    styles = [""]
    for offset, opens, index in edges:
        label = printable(document.entities[abs(index)].label)
        colour = _COLOURS[zlib.crc32(label.encode()) % len(_COLOURS)]
        shown.append(printable(document.text[position:offset]), styles[-1])
        position = offset
        if opens:
            shown.append("[", colour)
            styles.append(f"bold {colour}")
        else:
            shown.append(f" {label}]", colour)
            styles.pop()
    shown.append(printable(document.text[position:].rstrip("\r\n")))
    return shown


def render_scores(report: Report) -> str:
    table = Table(box=box.SIMPLE, show_edge=False)
    table.add_column("Label", overflow="fold")
    for heading in ("Precision", "Recall", "F1", "Gold", "Predicted"):
        table.add_column(heading, justify="right")

    def add(name: str, score: Score, style: str = "") -> None:
        rates = (f"{100 * rate:.2f}" for rate in (score.precision, score.recall, score.f1))
        counts = f"{score.gold:,}", f"{score.predicted:,}"
        table.add_row(Text(printable(name)), *rates, *counts, style=style)

    for label, score in report.by_label.items():
        add(label, score)
    add("All", report, "bold")
    handling = "left out" if report.mode == "strict" else "repaired"
    note = f"\nScored by {report.level}, in {report.mode} mode."
    if report.gold_repairs or report.predicted_repairs:
        note += (
            f" Entities with illegal tags, {handling}: {report.gold_repairs:,} gold, "
            f"{report.predicted_repairs:,} predicted."
        )
    console = Console()
    with console.capture() as captured:
        console.print(table)
    return captured.get() + note + "\n"
