import importlib
import json
import pickle
import shutil
import zlib
from pathlib import Path

import pytest
import toy
from toy import run, spans

import laminer
from laminer import LaminerError
from laminer.cli.shared.streams import protect_inputs
from laminer.settings.presets import FastSettings
from laminer.store import catalogue, folder
from laminer.store.folder import ModelFolder
from laminer.training.data.named_vectors import load_vectors

ROOT = Path(__file__).parents[2]
TEXTS = [document.text for document in toy.corpus(60, seed=3)]


@pytest.fixture
def publish(tmp_path, monkeypatch, toy_model):
    """Publishes into an empty package."""
    (tmp_path / "bundled/vectors").mkdir(parents=True)
    for module in (catalogue, folder):
        monkeypatch.setattr(module, "BUNDLED", tmp_path / "bundled")
    monkeypatch.syspath_prepend(ROOT / "scripts")
    monkeypatch.chdir(tmp_path)
    facts = {"description": "Toys.", "languages": ["en"], "terms": "MIT.", "card": "## Limits"}
    facts |= {"measure": lambda tagger: {"toy test": 0.5}, "sample": TEXTS}
    publishing = importlib.import_module("building.publishing")
    return lambda name, model=toy_model, **more: publishing.publish(model, name, **facts | more)


def packed_size(paths):
    return sum(len(zlib.compress(path.read_bytes())) for path in paths if path.is_file())


def test_a_published_model_packs_smaller_and_tags_alike(publish, toy_model, tagger):
    published = publish("toys")
    weights = [[model / "weights.safetensors"] for model in (published, toy_model)]
    assert packed_size(weights[0]) < 0.7 * packed_size(weights[1])
    assert list(map(spans, laminer.load("toys").tag_many(TEXTS))) == list(
        map(spans, tagger.tag_many(TEXTS))
    )
    card = (published / "README.md").read_text()
    assert all(part in card for part in ("--model toys", "| toy test | 50.0 |", "## Limits"))


def test_the_graphs_stay_equal_to_the_rounded_weights(publish, monkeypatch):
    def scores(model):
        return [e.score for d in laminer.load(model).tag_many(texts) for e in d.entities]

    # Rounding this coarse would show in any number of a graph that it had missed.
    texts = [" ".join(reversed(text.split())) for text in TEXTS]
    monkeypatch.setattr("building.publishing.MIN_AGREEMENT", 0)
    published = publish("toys", mantissa_bits=1)
    by_default = scores(published)
    monkeypatch.setenv("LAMINER_CORE", "off")
    assert scores(published) == pytest.approx(by_default, abs=1e-3)


def test_rounding_that_changes_entities_publishes_nothing(publish):
    with pytest.raises(ValueError, match="Raise mantissa_bits"):
        publish("toys", mantissa_bits=-2)
    assert catalogue.bundled_models() == []


@pytest.mark.parametrize("stored", ["presets/fast", "format-2"])
def test_models_share_vectors_and_their_copies_are_whole(publish, tmp_path, stored):
    model = ROOT / "tests/stored" / stored
    publish("first", model, new_table="table")
    assert not (publish("second", model) / "vectors.safetensors").exists()
    tagger = laminer.load("second")
    expected = tagger.tag(TEXTS[0])
    assert pickle.loads(pickle.dumps(tagger)).tag(TEXTS[0]) == expected
    for name in ("table", "second"):
        assert load_vectors(FastSettings(vectors=name)).width == tagger.folder.vectors().width
    with pytest.raises(LaminerError, match="both an input and the output"):
        protect_inputs(catalogue.bundled_tables()["table"], "jsonl", [], "second")
    tagger.save("copy")
    in_memory = tagger.folder.in_memory()
    shutil.rmtree(tmp_path / "bundled")
    assert laminer.load("copy").tag(TEXTS[0]) == expected
    assert in_memory.vectors().width


def test_a_users_model_wins_over_a_new_name_but_not_over_english(publish):
    for name in ("english", "toys"):
        publish(name)
    Path("toys").mkdir()  # a folder of data is no model
    pickled = pickle.dumps(ModelFolder.open("toys"))
    assert ModelFolder.open("toys").bundled
    for name in ("english", "toys"):
        shutil.copytree(ROOT / "tests/stored/format-3", name, dirs_exist_ok=True)
    assert not ModelFolder.open("toys").bundled
    assert pickle.loads(pickled).bundled
    assert ModelFolder.open("english").bundled
    assert not ModelFolder.open("./english").bundled
    with pytest.raises(LaminerError, match="a bundled model: english, toys"):
        laminer.load("toy")


def test_the_command_lists_the_facts_of_every_model():
    records = json.loads(run("models", "--json").stdout)
    assert [record["name"] for record in records] == catalogue.bundled_models()
    assert records[0]["labels"] == ["LOC", "MISC", "ORG", "PER"]
    shown = run("models").stdout
    for record in records:
        assert record["languages"]
        assert record["terms"]
        assert f"{100 * record['f1']:.1f} on {record['measured_on'].split()[0]}" in shown
