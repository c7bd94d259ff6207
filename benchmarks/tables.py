"""Write docs/tables.md and its plots from the stored results of run_grid.py.

python benchmarks/tables.py
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

from grid import plan
from grid.corpora import NAMES, TRAINING_TOKENS
from grid.results import Cell, Results, cells_of, n_epochs, read_results
from measuring import RESULTS
from scipy.stats import ttest_ind

from laminer.settings import PRESETS

DOCS = Path(__file__).parent.parent / "docs"
INTRODUCTION = """# The papers' tables

`python benchmarks/tables.py` writes this page and its plots from the runs in
`benchmarks/results/grid`. [What the runs show](findings.md) draws the conclusions, and says how to
run more of them.

F1 is the mean over seeds, ± their standard deviation. *p* is from Welch's t-test on entity F1
against the row marked † of the same kind, where both have several seeds. *Changed* lists the
settings that differ from the preset's defaults. Compare a row only with others of its kind:

- "Trained as `amff` is" means that a baseline has `amff`'s optimiser, schedule, augmentation and
  word vectors, so that the rows compare architectures.
- A row with 12 `epochs` or fewer had a short schedule to save processor time. The usual one has 18
  epochs for `amff`, and up to 30 for `taglm` and `multi-context`.
- A row with `vectors=english` or `initialization=pytorch` ran with the defaults of release 0.2.0,
  and was scored as a user loads it, with most transformers in 8 bits. That release trains `amff`
  for 25 epochs, with the sizes and the optimiser of the [official code](amff.md#settings).
  The plots mark these runs as `earlier-defaults`.

The cost of a missing cell is for one seed and all epochs. It is scaled from the processor time of
the nearest stored run.

![Our F1 against the papers'](figures/tables.svg)
"""
# Groups of settings that a row names instead of listing them
AS_AMFF = "trained as `amff` is", plan.RECIPE
AS_IN_0_2 = "trained as in 0.2.0", plan.RECIPE_OF_0_2
RECURRING = """
## Names that recur in a document

This is test F1 on English, over the names that stand at least twice in their document and are no
entity of the training data. A document context should matter most on these.

| System | Names | Entity F1 | Seeds | *p* |
|---|---|---|---|---|"""


def stored_results() -> Results:
    return read_results(RESULTS / "grid")


def spread(values: list[float]) -> str:
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def changed(runs: list[dict]) -> str:
    preset = runs[0]["preset"]
    fields, unlisted = PRESETS[preset].model_fields, {"seed"}
    notes = [f"({run['note']})" for run in runs if "note" in run]
    name, recipe = AS_IN_0_2 if preset == "amff" else AS_AMFF
    if recipe.items() <= runs[0]["settings"].items():
        notes.append(f"({name})")
        unlisted |= recipe.keys()
    settings = (item for run in runs for item in run["settings"].items() if item[0] not in unlisted)
    differing = (f"`{k}={v}`" for k, v in settings if v != fields[k].default)
    return " ".join(dict.fromkeys([*differing, *notes])).replace("'", "")


def p_value(runs: list[dict], references: list[dict], key: str) -> str:
    if runs is references or min(len(runs), len(references)) < 2:
        return ""
    samples = ([run[key] for run in side] for side in (runs, references))
    return f"{ttest_ind(*samples, equal_var=False).pvalue:.3f}"


def row(table: plan.Table, cell: Cell, printed: str, results: Results) -> str:
    runs, references = results[cell], results.get(cell._replace(system=table.reference), [])
    by_entity, by_token = ([run[table.split + key] for run in runs] for key in ("_f1", "_token_f1"))
    is_reference, p = cell.system == table.reference, p_value(runs, references, f"{table.split}_f1")
    columns = [NAMES[cell.corpus], f"`{cell.system}`" + " †" * is_reference, printed]
    columns += [spread(by_entity), spread(by_token), str(len(runs)), p, changed(runs)]
    return f"| {' | '.join(columns)} |"


def core_hours(system: str, corpus: str, results: Results) -> float:
    """From the longest timed run of this system, or else of its preset."""
    preset, settings = plan.SYSTEMS[system]
    timed = [
        (cell.system == system, run["cpu_seconds"], n_epochs(run) * TRAINING_TOKENS[cell.corpus])
        for cell, runs in results.items()
        for run in runs
        if run["preset"] == preset and "cpu_seconds" in run
    ]
    _, seconds, tokens = max(timed, default=(False, 0, 1))
    wanted = TRAINING_TOKENS[corpus] * settings.get("epochs", PRESETS[preset].usual_epochs)
    return seconds / tokens * wanted / 3600


def missing_lines(corpus: str, printed: dict[str, str], results: Results) -> Iterator[str]:
    names = (f"`{system}`" + (f1 and f" ({f1})") for system, f1 in printed.items())
    yield f"- **Not run** on {NAMES[corpus]}: {', '.join(names)}."
    for system in printed:
        command = f"python benchmarks/run_grid.py CORPORA --systems {system} --corpora {corpus}"
        needs = " --character-lm FOLDER" if system == "contextual-strings" else ""
        cost = max(core_hours(system, corpus, results), 0.1)
        yield f"    - `{command} --seeds 0{needs}` costs about {cost:.1f} core-hours."


def table_lines(table: plan.Table, results: Results) -> Iterator[str]:
    yield f"\n## {table.title}\n\nOn the {table.split} sets. {table.substitutes}\n"
    rows, missing = [], defaultdict(dict)
    for column, corpus in enumerate(table.corpora):
        for system, figures in table.rows.items():
            printed = f"{figures[column]:.2f}" if figures[column] else ""
            cells = cells_of(results, system, corpus)
            rows += [row(table, cell, printed, results) for cell in cells]
            if not cells:
                missing[corpus][system] = printed
    if rows:
        yield "| Corpus | System | Paper | Entity F1 | Token F1 | Seeds | *p* | Changed |"
        yield from ("|---" * 8 + "|", *rows, "")
    for corpus, systems in missing.items():
        yield from missing_lines(corpus, systems, results)
    if (DOCS / f"figures/{table.figure}.svg").exists():  # a plot without runs is not drawn
        yield f"\n![{table.title}](figures/{table.figure}.svg)"


def recurring_lines(results: Results) -> Iterator[str]:
    yield RECURRING
    cells = [cell for s in plan.CONTEXT_SYSTEMS if (cell := Cell(s, "conll-en")) in results]
    for cell in cells:
        runs, key = results[cell], "test_recurring_f1"
        columns = [f"`{cell.system}`" + " †" * (cell == cells[0]), runs[0]["test_recurring_names"]]
        columns += [spread([run[key] for run in runs]), len(runs)]
        yield f"| {' | '.join(map(str, columns))} | {p_value(runs, results[cells[0]], key)} |"


def page(results: Results) -> str:
    lines = [line for table in plan.TABLES for line in table_lines(table, results)]
    text = INTRODUCTION + "\n".join([*lines, *recurring_lines(results)])
    return text.replace("\n\n\n", "\n\n").rstrip() + "\n"


if __name__ == "__main__":
    from grid.figures import draw

    draw(stored_results())
    (DOCS / "tables.md").write_text(page(stored_results()), "utf-8")
