"""The setting `vectors`, when it joins several tables."""

import json

import pytest
import toy
from numpy.testing import assert_array_equal

import laminer
from laminer import LaminerError
from laminer.settings.presets import FastSettings
from laminer.training.data.named_vectors import load_vectors

WORDS = ["Oslo", "won", "Bergen", "unknown"]


def load(name):
    return load_vectors(FastSettings(vectors=str(name)))


@pytest.fixture
def tables(file):
    return file("Oslo 1 0 2\nwon 0 1 1\n", "a.txt"), file("Oslo 1 3\nBergen 2 0\n", "b.txt")


@pytest.mark.parametrize("plus", ["+", " + "])
def test_joined_tables_stand_side_by_side(tables, plus):
    rows = load(plus.join(map(str, tables))).lookup(WORDS)
    assert_array_equal(rows[:, :3], load(tables[0]).lookup(WORDS))
    assert_array_equal(rows[:, 3:], load(tables[1]).lookup(WORDS))
    assert rows.any(axis=1).tolist() == [True, True, True, False]


def test_a_plus_in_a_files_name_joins_nothing(file):
    assert load(file("Oslo 1 0 2\nwon 0 1 1\n", "news+wiki.txt")).width == 3


@pytest.mark.parametrize("name", ["english+", "+english", "english+none", "c++.vec"])
def test_a_plus_without_two_tables(name):
    with pytest.raises(LaminerError, match="a plus needs a table on each side"):
        load(name)


@pytest.mark.slow
def test_a_model_keeps_its_joined_tables_and_not_their_paths(tables, tmp_path):
    names, folder = "+".join(map(str, tables)), tmp_path / "model"
    expected = load(names).lookup(WORDS)
    settings = toy.TINY | {"vectors": names, "epochs": 8}
    laminer.train(toy.corpus(150), output=folder, settings=settings, progress=False)
    for table in tables:
        table.unlink()
    assert json.loads((folder / "model.json").read_text())["settings"]["vectors"] == "a.txt+b.txt"
    assert_array_equal(load(folder).lookup(WORDS), expected)
    assert load(f"{folder}+{folder}").width == 10
    gold = toy.corpus(20, seed=1)
    assert laminer.evaluate(gold, laminer.load(folder).tag_many(gold)).f1 > 0.8
