"""`laminer.train` from Python: annotations in memory, progress, and what the model records."""

from dataclasses import asdict
from types import SimpleNamespace

import pytest
import toy
from trainers import finish, start

import laminer
from laminer import LaminerError
from laminer.settings import resolve_settings
from laminer.settings.presets import StudentSettings
from laminer.store.folder import ModelFolder
from laminer.training.export import model_files


@pytest.mark.slow
def test_pairs_and_dicts_train_a_model_that_can_be_saved(tmp_path, capsys):
    documents, reports = toy.corpus(120), []
    pairs = [(d.text, {"entities": toy.spans(d)}) for d in documents[:100]]
    dicts = [{"text": d.text, "entities": [asdict(e) for e in d.entities]} for d in documents[100:]]
    tagger = laminer.train(pairs, dev=dicts, settings=toy.TINY, epochs=4, progress=reports.append)
    assert "Epoch" not in capsys.readouterr().err

    ends = [report for report in reports if report.loss is not None]
    assert [(end.epoch, end.epochs, end.done) for end in ends] == [
        (n, 4, n / 4) for n in range(1, 5)
    ]
    assert len(reports) > 4 * len(ends)
    assert [r.done for r in reports] == sorted(r.done for r in reports)
    assert ends[-1].loss < ends[0].loss

    tagger.save(tmp_path / "model")
    loaded = laminer.load(tmp_path / "model")
    best = [end for end in ends if end.is_best][-1]
    scores = laminer.evaluate(documents[100:], loaded.tag_many(documents[100:]))
    assert scores.f1 == best.dev.f1 > 0.5


@pytest.mark.parametrize("item", [7, None, ("Oslo", 3), ("Oslo", {"entities": [(0, 4)]})], ids=str)
def test_another_shape_is_a_laminer_error(item):
    with pytest.raises(LaminerError):
        laminer.train([("Oslo won.", {"entities": [(0, 4, "LOC")]}), item])


def test_a_revision_needs_a_model():
    with pytest.raises(LaminerError, match="--from"):
        laminer.train(toy.corpus(5), revision="v1")


@pytest.mark.slow
def test_the_manifest_records_what_happened(encoders, monkeypatch):
    dev = toy.corpus(30, seed=1)
    trainer = start(toy.corpus(100), dev, preset="accurate", encoder=encoders["bert"], epochs=3)
    finish(trainer)
    # A loaded model can differ from its network, as one with an 8-bit encoder does.
    flawless = SimpleNamespace(tag_many=lambda documents, labels: documents)
    monkeypatch.setattr(model_files, "tagger_of", lambda model: flawless)
    manifest = model_files.export_model(trainer, "accurate").manifest
    assert trainer.history[-1]["dev_f1"] < manifest.dev_scores["f1"] == 1
    assert trainer.settings.swap_names_prob > 0
    for key in ("swap_names_prob", "capitals_prob", "lower_case_prob"):
        assert manifest.settings[key] == 0


def test_the_settings_of_the_default_model_are_valid_for_its_preset():
    manifest = ModelFolder.open("english").manifest
    _, settings = resolve_settings(manifest.preset, None, manifest.settings)
    assert manifest.settings.items() <= settings.model_dump().items()


def test_the_settings_of_a_distilled_model_are_valid_for_its_preset():
    stored = StudentSettings().model_dump()
    assert resolve_settings("fast", None, stored)[1].model_dump() == stored
