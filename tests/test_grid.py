"""The declared grid of the papers' runs, and the page that is made from its results."""

import json
import sys
from pathlib import Path

import pytest
from toy import TINY, corpus, marked, set_options

from laminer.analysis.mistakes import name_key
from laminer.settings import resolve_settings

ROOT = Path(__file__).parent.parent


def test_every_declared_system_can_be_built_and_is_run_ten_times(benchmark_module):
    plan = benchmark_module("grid.plan")
    for preset, settings in plan.SYSTEMS.values():
        resolve_settings(preset, None, {"encoder": "any"} | settings)
    runs = list(plan.runs())
    assert {system for system, _, _ in runs} == set(plan.SYSTEMS)
    assert len(set(runs)) == 10 * len({run[:2] for run in runs})


def test_the_tables_are_those_of_the_stored_results(benchmark_module):
    tables = benchmark_module("tables")
    assert (ROOT / "docs/tables.md").read_text("utf-8") == tables.page(tables.stored_results())


def test_other_settings_get_a_row_and_a_t_test_of_their_own(benchmark_module, tmp_path):
    results, tables = benchmark_module("grid.results"), benchmark_module("tables")
    scores = {"taglm": (80, 82), "multi-context": (84, 86), "epochs=2/multi-context": (50, 52)}
    (tmp_path / "epochs=2").mkdir()
    for name, by_seed in scores.items():
        for seed, f1 in enumerate(by_seed):
            settings = {"seed": seed, "epochs": 2 if "=" in name else None}
            run = {"preset": "taglm", "settings": settings, "test_f1": f1, "test_token_f1": f1 + 1}
            (tmp_path / f"{name}.wikigold.{seed}.json").write_text(json.dumps(run))
    lines = tables.page(results.read_results(tmp_path)).splitlines()
    # t = 4 / √2 on two degrees of freedom, so p = 1 - t / √(2 + t²)
    assert [line for line in lines if line.startswith("| Wikigold")] == [
        "| Wikigold | `taglm` † |  | 81.00 ± 1.41 | 82.00 ± 1.41 | 2 |  |  |",
        "| Wikigold | `multi-context` |  | 85.00 ± 1.41 | 86.00 ± 1.41 | 2 | 0.106 |  |",
        "| Wikigold | `multi-context` |  | 51.00 ± 1.41 | 52.00 ± 1.41 | 2 |  | `epochs=2` |",
    ]


def test_a_whole_recipe_is_named_and_a_part_of_one_is_listed(benchmark_module):
    plan, tables = benchmark_module("grid.plan"), benchmark_module("tables")

    def changed(preset, settings):
        return tables.changed([{"preset": preset, "settings": settings}])

    assert changed("neural-ner", plan.AS_AMFF) == "`epochs=18` (trained as `amff` is)"
    assert "`weight_decay=0.4`" in changed("neural-ner", plan.AS_AMFF | {"learning_rate": 1.0})
    released = plan.RECIPE_OF_0_2 | {"use_attention": False}
    assert changed("amff", released) == "`use_attention=False` (trained as in 0.2.0)"
    assert changed("amff", plan.RECIPE) == ""


def test_a_run_is_stored_once_and_apart_from_the_declared_ones(
    benchmark_module, tmp_path, monkeypatch
):
    runner, measuring = benchmark_module("run_grid"), benchmark_module("measuring")
    for module in (runner, measuring):
        monkeypatch.setattr(module, "RESULTS", tmp_path)
    splits = corpus(150), corpus(20, seed=1), corpus(20, seed=2)
    monkeypatch.setattr(runner, "read_splits", lambda *_: splits)
    monkeypatch.setenv("LAMINER_COMMIT", "abc1234")
    chosen = ["--systems", "fast", "--corpora", "scierc", "--seeds", "3"]
    settings = set_options(TINY | {"epochs": 4})
    monkeypatch.setattr(sys, "argv", ["run_grid", "unused", *chosen, *settings])

    runner.main()
    ((cell, (run,)),) = benchmark_module("grid.results").read_results(tmp_path / "grid").items()
    assert cell[:2] == ("fast", "scierc") and "epochs=4" in cell.variant
    assert (run["commit"], run["settings"]["seed"], run["settings"]["epochs"]) == ("abc1234", 3, 4)
    assert run["test_f1"] > 50 and len(run["curves"]["dev_f1"]) == 4

    monkeypatch.setattr(runner, "run", lambda *_: pytest.fail("a stored run was repeated"))
    runner.main()


def test_recurring_names_are_unseen_and_stand_twice_as_whole_tokens(benchmark_module):
    document = marked("[Ann|PER] ANN [Bo|PER] Bob [Oslo|LOC] [Oslo|LOC] [Al Li|PER] Al\nLi")
    (kept,) = benchmark_module("grid.scoring").recurring_unseen([document], {name_key("Oslo")})
    assert [entity.text for entity in kept.entities] == ["Ann", "Al Li"]


@pytest.mark.slow
def test_the_corpora_have_their_published_sizes(benchmark_module, data):
    corpora = benchmark_module("grid.corpora")
    splits = {name: corpora.read_splits(data / "corpora", name) for name in corpora.NAMES}
    assert list(map(len, splits.pop("wikigold"))) == [101, 22, 22]
    in_test = [sum(len(d.entities) for d in test) for _, _, test in splits.values()]
    assert in_test == [5648, 3673, 3941, 960, 1683, 8662]
