"""The plots of docs/tables.md: the papers' three figures, and two of our own."""

from statistics import mean, mode

from grid import plan
from grid.corpora import NAMES
from grid.results import Cell, Results, cells_of
from plots import figure, panels

from laminer.settings import PRESETS


def draw(results: Results) -> None:
    for plot in (_against_papers, _sensitivity, _contexts, _word_loss_weight, _learning_curves):
        plot(results)


def _test_f1(runs: list[dict]) -> float:
    return mean(run["test_f1"] for run in runs)


def _label(cell: Cell) -> str:
    return ", ".join(filter(None, (cell.system, NAMES[cell.corpus], cell.variant)))


def _against_papers(results: Results) -> None:
    points = {
        _label(cells[0]): (printed[column], results[cells[0]])
        for table in plan.TABLES[::-1]
        if table.split == "test"
        for column, corpus in reversed(list(enumerate(table.corpora)))
        for system, printed in reversed(table.rows.items())
        if printed[column] and (cells := cells_of(results, system, corpus))
    }
    with figure("tables", (8, 1.2 + 0.22 * len(points))) as axes:
        papers, runs = zip(*points.values(), strict=True)
        axes.scatter(papers, list(points), marker="|", s=120, label="Paper")
        for key, label, marker in (("f1", "Entity F1", "o"), ("token_f1", "Token F1", "x")):
            ours = [mean(run[f"test_{key}"] for run in own) for own in runs]
            axes.scatter(ours, list(points), marker=marker, label=label)
        axes.set_xlabel("Test F1")
        axes.margins(y=0.01)
        axes.legend(frameon=False)


def _sweep(axes, results: Results, reference: Cell, key: str, systems: dict[float, str]) -> None:
    """F1 against one setting, from the runs that differ from the reference in nothing else."""
    cells = {
        value: cell
        for value, system in systems.items()
        for cell in cells_of(results, system, reference.corpus)
    }
    if cells:
        default = PRESETS[plan.SYSTEMS[reference.system].preset].model_fields[key].default
        cells[default] = reference._replace(variant=next(iter(cells.values())).variant)
    if values := sorted(value for value, cell in cells.items() if cell in results):
        axes.plot(list(map(str, values)), [_test_f1(results[cells[v]]) for v in values], marker="o")
    axes.set_xlabel(key)


def _sensitivity(results: Results) -> None:
    with panels("amff-figure-3", (9, 2.8), len(plan.SENSITIVITIES)) as row:
        for axes, (key, values) in zip(row, plan.SENSITIVITIES.items(), strict=True):
            systems = {value: f"amff-{key}-{value}" for value in values}
            _sweep(axes, results, Cell("amff", "scierc"), key, systems)
        row[0].set_ylabel("Test F1 on SciERC")


def _word_loss_weight(results: Results) -> None:
    with figure("contexts-figure-4", (5, 3)) as axes:
        systems = {weight: f"lambda-{weight}" for weight in plan.LAMBDAS}
        _sweep(axes, results, Cell("multi-context", "conll-en"), "word_loss_weight", systems)
        axes.set_ylabel("Test F1 on English")


def _contexts(results: Results) -> None:
    """A dot for each seed, and a dash for their mean. A panel's runs share their settings."""
    with panels("contexts-figure-3", (9, 3.6), len(plan.CONTEXT_CORPORA), False) as row:
        for axes, corpus in zip(row, plan.CONTEXT_CORPORA, strict=True):
            cells = [cell for s in plan.CONTEXT_SYSTEMS for cell in cells_of(results, s, corpus)]
            variant = mode(cell.variant for cell in cells)
            for cell in (cell for cell in cells if cell.variant == variant):
                scores = [run["test_f1"] for run in results[cell]]
                axes.scatter([cell.system] * len(scores), scores, color="C0", s=14)
                axes.scatter([cell.system], [mean(scores)], color="C1", marker="_", s=300)
            axes.set_title(f"{NAMES[corpus]}\n{variant}".strip())
            axes.margins(0.2)
            axes.tick_params("x", labelrotation=90)
        row[0].set_ylabel("Test F1")


def _learning_curves(results: Results) -> None:
    with panels("learning-curves", (9, 3), 2, False) as row:
        pairs = ("amff", "amff-control"), ("multi-context", "taglm")
        for axes, systems in zip(row, pairs, strict=True):
            for color, system in enumerate(systems):
                for seed, run in enumerate(results[cells_of(results, system, "conll-en")[0]]):
                    curve, label = run["curves"]["dev_f1"], None if seed else system
                    axes.plot(range(1, len(curve) + 1), curve, color=f"C{color}", label=label)
            axes.set_xlabel("Epoch")
            axes.legend(frameon=False)
        row[0].set_ylabel("Dev F1 on English")
