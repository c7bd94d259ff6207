"""Write docs/tables.md and its plot from the stored results of run_grid.py.

python benchmarks/tables.py
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

from grid import plan
from grid.corpora import NAMES
from grid.results import Cell, Results, read_results
from measuring import RESULTS
from scipy.stats import ttest_ind

from laminer.settings import PRESETS

DOCS = Path(__file__).parent.parent / "docs"
INTRODUCTION = """# The papers' tables

`benchmarks/tables.py` writes this page from `benchmarks/results/grid`. [Baselines](baselines.md)
says how to run more of it, and what the figures show.

F1 is the mean over seeds, ± their standard deviation. *p* is from Welch's t-test on entity F1
against the row marked †, where both have several seeds. *Changed* lists all settings that differ
from the preset's defaults. Models are scored as a user would load them on a CPU, so most
transformers run in 8 bits. That lowered dev F1 by up to 0.4, on Dutch.

![Our F1 against the papers'](figures/tables.svg)
"""


def stored_results() -> Results:
    return read_results(RESULTS / "grid")


def spread(values: list[float]) -> str:
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def changed(runs: list[dict]) -> str:
    fields = PRESETS[runs[0]["preset"]].model_fields
    settings = (item for run in runs for item in run["settings"].items() if item[0] != "seed")
    differing = (f"`{k}={v}`" for k, v in settings if v != fields[k].default)
    notes = (f"({run['note']})" for run in runs if "note" in run)
    return " ".join(dict.fromkeys([*differing, *notes])).replace("'", "")


def cells_of(results: Results, system: str, corpus: str) -> list[Cell]:
    return [cell for cell in results if (cell.system, cell.corpus) == (system, corpus)]


def row(table: plan.Table, cell: Cell, printed: str, results: Results) -> str:
    runs, references = results[cell], results.get(cell._replace(system=table.reference), [])
    by_entity, by_token = ([run[table.split + key] for run in runs] for key in ("_f1", "_token_f1"))
    is_reference, p = cell.system == table.reference, ""
    if not is_reference and min(len(runs), len(references)) > 1:
        theirs = [run[f"{table.split}_f1"] for run in references]
        p = f"{ttest_ind(by_entity, theirs, equal_var=False).pvalue:.3f}"
    columns = [NAMES[cell.corpus], f"`{cell.system}`" + " †" * is_reference, printed]
    columns += [spread(by_entity), spread(by_token), str(len(runs)), p, changed(runs)]
    return f"| {' | '.join(columns)} |"


def table_lines(table: plan.Table, results: Results) -> Iterator[str]:
    yield f"\n## {table.title}\n\nOn the {table.split} sets. {table.substitutes}\n"
    rows, missing = [], defaultdict(list)
    for column, corpus in enumerate(table.corpora):
        for system, figures in table.rows.items():
            printed = f"{figures[column]:.2f}" if figures[column] else ""
            cells = cells_of(results, system, corpus)
            rows += [row(table, cell, printed, results) for cell in cells]
            if not cells:
                missing[corpus].append(f"`{system}`" + (printed and f" ({printed})"))
    if rows:
        yield "| Corpus | System | Paper | Entity F1 | Token F1 | Seeds | *p* | Changed |"
        yield from ("|---" * 8 + "|", *rows, "")
    for corpus, systems in missing.items():
        yield f"- **Not run** on {NAMES[corpus]}: {', '.join(systems)}."


def page(results: Results) -> str:
    lines = (line for table in plan.TABLES for line in table_lines(table, results))
    return INTRODUCTION + "\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n"


def draw(results: Results) -> None:
    from plots import figure

    points = [
        (f"{system}, {NAMES[corpus]}", printed[column], results[cells[0]])
        for table in plan.TABLES
        if table.split == "test"
        for column, corpus in enumerate(table.corpora)
        for system, printed in table.rows.items()
        if printed[column] and (cells := cells_of(results, system, corpus))
    ]
    points = list({point[0]: point for point in points}.values())[::-1]
    with figure("tables", (7, 1.2 + 0.28 * len(points))) as axes:
        names = [name for name, _, _ in points]
        axes.scatter([paper for _, paper, _ in points], names, marker="|", s=120, label="Paper")
        for key, label, marker in (
            ("test_f1", "Entity F1", "o"),
            ("test_token_f1", "Token F1", "x"),
        ):
            ours = [mean(run[key] for run in runs) for _, _, runs in points]
            axes.scatter(ours, names, marker=marker, label=label)
        axes.set_xlabel("Test F1")
        axes.legend(frameon=False)


if __name__ == "__main__":
    (DOCS / "tables.md").write_text(page(stored_results()), "utf-8")
    draw(stored_results())
