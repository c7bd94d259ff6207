"""The declared grid of the papers' runs, and the page that is made from its results."""

import importlib
from pathlib import Path

import pytest

from laminer.settings import resolve_settings

ROOT = Path(__file__).parent.parent


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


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


def test_the_corpora_have_their_published_sizes(benchmark_module, data):
    corpora = benchmark_module("grid.corpora")
    splits = {name: corpora.read_splits(data / "corpora", name) for name in corpora.NAMES}
    assert list(map(len, splits.pop("wikigold"))) == [101, 22, 22]
    in_test = [sum(len(d.entities) for d in test) for _, _, test in splits.values()]
    assert in_test == [5648, 3673, 3941, 960, 1683, 8662]
