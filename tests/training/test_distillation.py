import json

import numpy as np
import pytest
import toy
from toy import marked, spans

import laminer
from laminer import Document, LaminerError
from laminer.settings.presets import StudentSettings
from laminer.training.data.epochs import Epochs
from laminer.training.recipes.student import PseudoLabelling
from laminer.training.recipes.teachers import open_teacher
from laminer.training.recipes.teachers.teacher import ModelTeacher

TEXTS = [Document(document.text) for document in toy.corpus(300, seed=5)]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LAMINER_CACHE", str(tmp_path / "cache"))


@pytest.mark.slow
def test_a_student_learns_the_teachers_labels_and_those_of_the_gold_data(toy_model, tmp_path):
    laminer.write(TEXTS, tmp_path / "texts.jsonl")
    foods = [marked(f"Call Karl. Karl ate [{food}|FOOD].") for food in ("figs", "kale")]
    laminer.write(foods * 10, tmp_path / "gold.jsonl")
    settings = {key: value for key, value in toy.TINY.items() if key != "vectors"}
    result = toy.run(
        *["distill", toy_model, tmp_path / "texts.jsonl", "--train", tmp_path / "gold.jsonl"],
        *["-o", tmp_path / "student", "--epochs", 9, *toy.set_options(settings)],
    )
    assert "repeated" in result.stderr
    student, gold = laminer.load(tmp_path / "student"), toy.corpus(40, seed=6)
    report = laminer.evaluate(gold, student.tag_many(gold))
    assert report.f1 > 0.85
    assert {(5, 9, "PER"), (20, 24, "FOOD")} <= set(spans(student.tag(foods[0].text)))
    manifest = json.loads((tmp_path / "student/model.json").read_text())
    assert manifest["preset"] == "fast"
    assert "-" not in manifest["token_rule"]["word_joiners"]  # for the teacher's `Lidocaine`
    assert "a model or rules labelled" in (tmp_path / "student/README.md").read_text()


def test_the_teacher_tags_no_text_twice_even_if_it_is_stopped(toy_model, tagger, monkeypatch):
    monkeypatch.setattr("laminer.training.recipes.teachers.teacher._SHARD_CHARACTERS", 3000)
    documents, tagged, tag = list({d.text: d for d in TEXTS}.values()), [], ModelTeacher._tag

    def stopping_once(teacher, shard):
        tagged.append(len(shard))
        if len(tagged) == 2:
            raise KeyboardInterrupt
        return tag(teacher, shard)

    monkeypatch.setattr(ModelTeacher, "_tag", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        open_teacher(toy_model).label(documents, progress=False)
    for _ in range(2):
        labelled = open_teacher(toy_model).label(documents[::-1], progress=False)
    assert sum(tagged) - tagged[1] == len(documents)
    assert list(map(spans, labelled)) == list(map(spans, tagger.tag_many(documents[::-1])))
    other = open_teacher("english").label(documents[:9], progress=False)
    assert list(map(spans, other)) == list(map(spans, laminer.load().tag_many(documents[:9])))


def test_each_epoch_reads_the_gold_data_and_the_next_part_of_the_teachers(toy_model):
    settings = StudentSettings(taught_tokens=1000, dev_share=0.0)
    gold = toy.corpus(20)
    training_data = PseudoLabelling(open_teacher(toy_model), TEXTS, gold, None, False)(settings)
    epochs, seen = Epochs(training_data.corpus, training_data.pseudo_labelled, settings), set()
    for epoch in range(6):
        examples = [
            e for batch in epochs.batches(epoch, np.random.default_rng(0), 1) for e in batch
        ]
        pseudo_labelled = {e.document for e in examples if e.labels is not None}
        assert len(examples) - len(pseudo_labelled) == len(gold)
        assert 50 < len(pseudo_labelled) < 100
        seen |= pseudo_labelled
    assert len(seen) == len(TEXTS)


def test_without_gold_data_the_teachers_labels_are_split_for_dev(toy_model):
    training_data = PseudoLabelling(open_teacher(toy_model), TEXTS, None, None, False)(
        StudentSettings()
    )
    assert len(training_data.corpus.training) + len(training_data.corpus.dev) == len(TEXTS)
    assert training_data.corpus.dev


def test_dev_texts_are_never_taught(toy_model, tmp_path):
    dev = toy.corpus(5)
    with pytest.raises(LaminerError, match="no text for the teacher"):
        laminer.distill(toy_model, [Document(d.text + "\n") for d in dev], dev=dev, output=tmp_path)


def test_little_gold_data_of_another_type_sets_neither_the_batches_nor_the_labels(toy_model):
    gold = [marked("Karl ate [figs|FOOD].")]
    corpus = PseudoLabelling(open_teacher(toy_model), TEXTS, gold, gold, False)(
        StudentSettings()
    ).corpus
    assert (corpus.epochs, corpus.dev[0].labels) == (24, {"FOOD"})
    assert corpus.batch_tokens > 150
