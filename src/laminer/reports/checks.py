"""A corpus check on a terminal: counts, then each problem on a line that an editor can follow."""

import logging
from collections import defaultdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from laminer.analysis.checks import CheckReport
from laminer.errors import printable
from laminer.formats.problems import Kind

_SHOWN_NOTICES = 3  # of a kind that needs no mending


def render_checks(report: CheckReport) -> str:
    by_kind: defaultdict[Kind, list[str]] = defaultdict(list)
    for kind, place, message in report.problems:
        by_kind[kind].append(
            f"  {message}" if message.startswith(str(place)) else f"  {place}: {message}"
        )
    lines = []
    for kind, found in by_kind.items():
        shown = found
        if kind.level < logging.WARNING and len(found) > _SHOWN_NOTICES:
            shown = [*found[:_SHOWN_NOTICES], "  ... (--json lists all)"]
        lines += [f"{kind.name} ({len(found):,}). {kind.remedy}".rstrip(), *shown, ""]
    summary = ", ".join(f"{len(found):,} {kind.name}" for kind, found in by_kind.items())
    lines.append(f"Found: {summary}." if summary else "No problems found.")
    return f"{_counts(report)}\n" + printable("\n".join(lines)) + "\n"


def _counts(report: CheckReport) -> str:
    table = Table(box=box.SIMPLE, show_edge=False)
    table.add_column("", no_wrap=True, max_width=40)
    names = [Path(name).name or name for name in report.files]
    for name in names if len(set(names)) == len(names) else report.files:
        table.add_column(Text(printable(name)), justify="right", overflow="fold")
    counts = list(report.files.values())
    rows = [(label, [c.by_label[label] for c in counts]) for label in sorted(report.total.by_label)]
    for name, numbers in rows:
        table.add_row(Text(printable(name)), *(f"{number:,}" for number in numbers))
    table.add_section()
    table.add_row("All entities", *(f"{c.by_label.total():,}" for c in counts), style="bold")
    table.add_row("Nested ones", *(f"{c.nested:,}" for c in counts))
    table.add_row("Documents", *(f"{c.documents:,}" for c in counts))
    table.add_row("Annotated ones", *(f"{c.annotated:,}" for c in counts))
    console = Console()
    with console.capture() as captured:
        console.print(table)
    return captured.get()
