"""Fine-tuning a model."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest
import toy
from toy import assert_same_entities, marked, spans
from trainers import fine_tuning, finish

import laminer
from laminer import Document, Entity, LaminerError
from laminer.store.folder import ModelFolder
from laminer.training.warm_start.inheritance import settings_from

FOODS = [
    marked(f"{name} ate [{food}|FOOD].") for name in ("Karl", "José") for food in ("figs", "kale")
]


def relabelled(documents, names):
    return [
        Document(
            d.text,
            tuple(Entity(e.start, e.end, names[e.label]) for e in d.entities if e.label in names),
        )
        for d in documents
    ]


@pytest.mark.parametrize("version", [1, None])
def test_with_the_same_labels_it_starts_as_the_old_model(toy_model, version):
    model = Path(__file__).parents[1] / f"stored/format-{version}" if version else toy_model
    trainer = fine_tuning(model, [*toy.corpus(100, seed=7), marked("Call [Øystein|PER].")] * 2)
    assert "Ø" in trainer.corpus.vocabulary.characters
    assert not trainer.data.start.kept
    started = trainer.tagger(trainer.network, ModelFolder.open(model).manifest.temperature)
    text = "We met Karl in Oslo today."
    assert_same_entities(started.tag(text), laminer.load(model).tag(text))


def test_a_share_of_the_old_weights_stays(toy_model):
    def fitted(share):
        settings = {"epochs": 1, "n_frequent_words": 0, "old_weights_share": share}
        trainer = fine_tuning(toy_model, toy.corpus(60, seed=7), **settings)
        old = trainer.network.crf.start.detach().clone()
        return old, trainer.fit().best.crf.start

    (old, tuned), (_, mixed) = fitted(0.0), fitted(0.25)
    assert (old - tuned).abs().max() > 1e-3
    assert mixed.numpy() == pytest.approx((0.25 * old + 0.75 * tuned).numpy(), abs=1e-6)


def test_old_weights_need_an_old_model(tmp_path):
    settings = {"old_weights_share": 0.5, "vectors": "none"}
    with pytest.raises(LaminerError, match="old_weights_share needs an old model"):
        laminer.train(toy.corpus(20), output=tmp_path / "m", settings=settings)


def test_other_labels_for_the_same_names_take_over(toy_model):
    names = {"PER": "person", "LOC": "place"}
    trainer = fine_tuning(toy_model, relabelled(toy.corpus(20, seed=7), names), epochs=2)
    assert trainer.data.start.kept == {"DRUG", "ILL", "ORG"}
    gold = relabelled(toy.corpus(40, seed=8), names)
    assert laminer.evaluate(gold, finish(trainer).tag_many(gold)).f1 > 0.9
    for choice, n_kept in (("all", 5), ("none", 0)):
        assert len(fine_tuning(toy_model, gold, keep_old_labels=choice).data.start.kept) == n_kept


@pytest.mark.slow
def test_a_new_type_leaves_the_old_ones_as_they_were(toy_model, tagger, tmp_path):
    shutil.copytree(toy_model, old := tmp_path / "old")
    options = {"epochs": 12, "settings": {"learning_rate": 0.01}, "progress": False}
    laminer.train(
        FOODS * 10 + relabelled(toy.corpus(20), {}),
        start_from=old,
        output=tmp_path / "new",
        **options,
    )
    shutil.rmtree(old)
    new = laminer.load(tmp_path / "new")
    assert new.labels == tuple(sorted([*tagger.labels, "FOOD"]))
    assert spans(new.tag("Call Karl. Karl ate figs.")) == [
        (5, 9, "PER"),
        (11, 15, "PER"),
        (20, 24, "FOOD"),
    ]
    texts = [document.text for document in toy.corpus(20, seed=9)]
    assert list(new.tag_many(texts)) == list(tagger.tag_many(texts))
    # A copy, as spaCy's component and the hub make it, is whole; and a further run keeps both.
    assert ModelFolder.open(tmp_path / "new").contents().keys() == {
        p.name for p in (tmp_path / "new").iterdir()
    }
    kept = fine_tuning(tmp_path / "new", [marked("A [red|COLOUR] rash.")] * 3).data.start.kept
    assert kept == set(new.labels)


@pytest.mark.parametrize(
    ("stored", "preset", "changes", "message"),
    [
        ({}, "amff", {}, "has the preset fast"),
        ({}, None, {"word_width": 7}, "word_width = 32"),
        ({}, None, {"vectors": "none"}, "keeps its word vectors"),
        ({}, None, {"encoder": "a/b"}, "cannot add or remove"),
    ],
)
def test_what_cannot_change_is_refused(toy_model, tmp_path, stored, preset, changes, message):
    manifest = json.loads((toy_model / "model.json").read_text())
    manifest["settings"] |= stored
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(LaminerError, match=message):
        settings_from(ModelFolder.open(tmp_path), preset, None, changes)


def test_code_that_a_folder_names_is_loaded_only_if_asked_for(tmp_path):
    manifest = json.loads(
        (Path(__file__).parents[1] / "stored/presets/amff/model.json").read_text()
    )
    manifest["settings"]["components"] = ["os:abort"]
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(LaminerError, match="needs the setting components"):
        settings_from(ModelFolder.open(tmp_path), None, None, {})


def test_a_language_model_that_a_folder_names_is_loaded_only_if_asked_for(toy_model, tmp_path):
    manifest = json.loads((toy_model / "model.json").read_text())
    manifest["settings"]["encoder"] = "/somewhere/else"
    manifest["graphs"]["encoder"] = manifest["graphs"]["word"]
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(LaminerError, match="Name it again with --encoder"):
        settings_from(ModelFolder.open(tmp_path), None, None, {})


def test_a_model_with_an_earlier_network():
    stored = Path(__file__).parents[1] / "stored/format-2"
    explanation = laminer.load(stored).explain("Karl ate figs. Karl ate figs.")
    assert [entity.label for entity in explanation.document.entities] == ["PER", "FOOD"] * 2
    # Its earlier network is of format version 1.
    assert [list(evidence) for evidence in explanation.evidence] == [[], ["mentions"]] * 2
    assert "PER" in fine_tuning(stored, [marked("Call [Karl|PER].")] * 9).data.start.kept


def test_the_tokenizer_settings_are_kept_unless_entities_need_finer_ones(caplog):
    caplog.set_level("INFO")
    old = ModelFolder.open("english").manifest.token_rule
    tokens = [["Oslo", "-", "based", "U", ".", "S", ".", "firms"]]
    cut_otherwise = [Document.from_tokens(tokens, tags=[["B-LOC", *"OOOOOOO"]])] * 5
    assert fine_tuning("english", cut_otherwise).corpus.tokenizer == old
    assert "tokenizer" not in caplog.text
    assert fine_tuning("english", cut_otherwise, refit_tokenizer=True).corpus.tokenizer != old

    finer = fine_tuning("english", [marked("The firm [Voss|PER]&Sons")] * 5).corpus.tokenizer
    assert finer == dataclasses.replace(old, word_joiners=old.word_joiners.replace("&", ""))
    assert "will cut finer (word_joiners)" in caplog.text


@pytest.mark.parametrize(
    "preset", ["amff", "bilstm-crf", "bilstm-cnn", "neural-ner", "fast-nested"]
)
def test_a_released_model_starts_as_itself_whatever_the_defaults_are_now(preset):
    model = Path(__file__).parents[1] / "stored/presets" / preset
    stored = laminer.load(model)
    documents = list(stored.tag_many(toy.corpus(200)))
    trainer = fine_tuning(model, documents, n_frequent_words=0)
    started = trainer.tagger(trainer.network, ModelFolder.open(model).manifest.temperature)
    text = "We met Karl in Oslo today."
    assert spans(started.tag(text)) == spans(stored.tag(text)) != []
