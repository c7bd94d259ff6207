"""A tagger as an object: its recognizers, options and name, and its copies."""

import multiprocessing
import pickle
import re
import shutil
import threading
from dataclasses import replace

import pandas as pd
import pytest
import toy
from pinned import ARTICLE, MODELS
from toy import spans

import laminer
from laminer import Entity, LaminerError, Tagger, TagOptions

TEXT = "Mara Voss paid INV-123456 in Oslo."


class Invoices(laminer.Recognizer):
    labels = ("INVOICE",)
    is_rule = True

    def recognize(self, documents, min_score):
        for document in documents:
            matches = re.finditer("INV-[0-9]{6}", document.text)
            yield [Entity(*match.span(), "INVOICE", score=1.0) for match in matches]


def names(document):
    return [entity.text for entity in document.entities]


def test_a_recognizer_of_ones_own(english, tmp_path):
    tagger = Tagger([*english.recognizers, Invoices()], "billing")
    assert names(tagger.tag(TEXT)) == ["Mara Voss", "INV-123456", "Oslo"]
    assert names(tagger.tag(TEXT, labels=["INVOICE"])) == ["INV-123456"]
    assert repr(tagger) == (
        "<Tagger 'billing': INVOICE, LOC, MISC, ORG, PER from "
        f"{type(english.recognizers[0]).__name__}, Invoices>"
    )
    with pytest.raises(LaminerError, match="holds no code"):
        tagger.save(tmp_path / "model")


def test_a_recognizer_that_breaks_the_protocol_is_named():
    class Lazy(Invoices):
        def recognize(self, documents, min_score):
            return []

    with pytest.raises(LaminerError, match=r"Lazy\.recognize must give one list"):
        Tagger([Lazy()]).tag(TEXT)
    with pytest.raises(LaminerError, match="is not a recognizer"):
        Tagger(["english"])


def test_options_are_given_whole_or_one_by_one(english):
    phrases = {"paid": "ACT"}
    options = TagOptions(labels=["PER", "ACT"], phrases=phrases)
    phrases["in"] = "ACT"
    assert names(english.tag(TEXT, options)) == ["Mara Voss", "paid"]
    assert names(english.tag(TEXT, options, labels=["LOC"])) == ["Oslo"]
    assert names(english.tag(TEXT, phrases=phrases, labels="ACT")) == ["paid", "in"]
    assert english.tag(TEXT, labels=["PER"]).labels == {"PER"}
    assert TagOptions(**options.to_dict()) == pickle.loads(pickle.dumps(options)) == options
    assert replace(options, min_score=0.9).recognizers[0] is options.recognizers[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["PERSON"]}, "no label 'PERSON'. It has LOC"),
        ({"labels": 3}, "a list of labels"),
        ({"label": "PER"}, "no option 'label'. Choose from labels"),
        ({"min_score": "high"}, "from 0 to 1"),
        ({"phrases": ["Oslo"]}, "a mapping"),
        ({"phrases": {"Oslo": ""}}, "a mapping"),
        ({"options": ["PER"]}, "by name"),
    ],
)
def test_wrong_options_are_refused_before_any_text_is_read(english, options, message):
    with pytest.raises(LaminerError, match=message):
        english.tag_many([], **options)


def test_tables_and_missing_values(english):
    table = pd.DataFrame({"text": ["Oslo won.", None]}, index=["a", "b"])
    with pytest.raises(LaminerError, match=r'one column: table\["text"\]'):
        english.tag_many(table)
    with pytest.raises(LaminerError, match=r"Row 'b' is .*fillna"):
        list(english.tag_many(table["text"]))
    assert list(map(names, english.tag_many(table["text"].fillna("")))) == [["Oslo"], []]
    with pytest.raises(LaminerError, match="index 1 is 7"):
        list(english.tag_many(["Oslo", 7]))
    with pytest.raises(LaminerError, match="several texts, not None"):
        english.tag_many(None)
    with pytest.raises(LaminerError, match="For several, call tag_many"):
        english.tag(["Oslo"])


@pytest.mark.parametrize("name", ["format-2", "accurate"])
def test_a_pickle_and_a_saved_copy_outlive_the_folder(name, tmp_path):
    tagger = laminer.load(shutil.copytree(MODELS[name], tmp_path / "mine"), threads=1)
    pickled, expected = pickle.dumps(tagger), tagger.tag(ARTICLE)
    shutil.rmtree(tmp_path / "mine")
    copy = pickle.loads(pickled)
    copy.save(tmp_path / "saved")
    assert (tagger.name, copy.name) == ("mine", "mine")
    assert copy.tag(ARTICLE) == laminer.load(tmp_path / "saved", threads=1).tag(ARTICLE) == expected


def test_saving_replaces_only_a_model_and_only_if_asked(tmp_path, tagger):
    laminer.load(MODELS["format-2"]).save(folder := tmp_path / "model")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(LaminerError, match="overwrite=True"):
        tagger.save(folder)
    tagger.save(folder, overwrite=True)
    expected = {"notes.txt", *(path.name for path in MODELS["fast"].iterdir())}
    assert {path.name for path in folder.iterdir()} == expected
    with pytest.raises(LaminerError, match="is not a model"):
        tagger.save(tmp_path, overwrite=True)
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.slow
def test_a_model_trained_without_a_folder_can_be_saved(tmp_path):
    trained = laminer.train(toy.corpus(100), settings=toy.TINY, epochs=8, progress=False)
    trained.save(tmp_path / "model")
    assert spans(laminer.load(tmp_path / "model").tag(ARTICLE)) == spans(trained.tag(ARTICLE)) != []


@pytest.mark.slow
def test_a_pool_of_new_processes(english):
    assert len(pickle.dumps(english)) < 100_000  # every process has the bundled model
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert list(map(spans, pool.map(english.tag, [TEXT] * 3))) == [spans(english.tag(TEXT))] * 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fast", "accurate", "amff"])
def test_a_child_that_is_forked_while_a_thread_tags_can_tag(name):
    tagger, stop = laminer.load(MODELS[name], threads=2), threading.Event()

    def keep_tagging():
        number = 0
        while not stop.is_set():  # new words, so that the word cache is often locked
            tagger.tag(" ".join(f"w{(number := number + 1)}" for _ in range(300)))

    def child():
        assert spans(tagger.tag(ARTICLE)) == expected

    expected, thread = spans(tagger.tag(ARTICLE)), threading.Thread(target=keep_tagging)
    thread.start()
    try:
        for _ in range(10):
            process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
            process.start()
            process.join(60)
            assert process.exitcode == 0
    finally:
        stop.set()
        thread.join()
