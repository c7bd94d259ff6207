"""A user's program, written against release 0.2.0 and using only what its manual showed."""

import json
import subprocess
import sys
from urllib.request import urlopen

import pytest
import toy
from pinned import MODELS

import laminer

TEXT, NAMES = "Mara Voss flew to Oslo.", [("Mara Voss", "PER"), ("Oslo", "LOC")]
SPAN = {"start": int, "end": int, "label": str, "text": str}
ENTITY = SPAN | {"score": float}
RATES = dict.fromkeys(["precision", "recall", "f1"], float)
SCORE = RATES | dict.fromkeys(["correct", "predicted", "gold"], int)
REPORT = SCORE | {"by_label": {"PER": SCORE}, "mode": str, "level": str}
REPORT |= {"gold_repairs": int, "predicted_repairs": int}
COMPONENT = """
from laminer.models.amff_components import Component


class Length(Component):
    width = own_width = 1

    def describe(self, words):
        return (words.character_ids > 0).sum(dim=1, keepdim=True) / 10
"""


def assert_shape(value, shape):
    """A later release may add keys, but must keep these and their types."""
    if isinstance(shape, dict):
        for key, inner in shape.items():
            assert_shape(value[key], inner)
    elif isinstance(shape, list):
        assert isinstance(value, list) and value
        for item in value:
            assert_shape(item, shape[0])
    else:
        assert isinstance(value, shape)


def printed(*arguments):
    result = toy.run(*arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def names(entities):
    return [(entity["text"], entity["label"]) for entity in entities]


@pytest.fixture
def gold(tmp_path):
    wrong = toy.marked("Call [Karl|LOC]. Hi. Oslo won.")
    laminer.write([*toy.corpus(20, seed=3), wrong], path := tmp_path / "gold.jsonl")
    return path


def test_tagging_reading_and_scoring(tmp_path):
    tagger = laminer.load("english", threads=1, device="cpu", revision=None)
    document = tagger.tag(TEXT, min_score=0.5, all_mentions=True, phrases={"flew": "ACT"})
    assert isinstance(tagger, laminer.Tagger) and tagger.labels == ("LOC", "MISC", "ORG", "PER")
    assert [(e.text, e.label) for e in document.entities] == [NAMES[0], ("flew", "ACT"), NAMES[1]]
    assert "<mark" in document._repr_html_()
    tokens = laminer.Document.from_tokens([["Mara", "Voss", "won"]], id=7, meta={"url": "x"})
    [tagged] = tagger.tag_many([tokens], min_score=0, all_mentions=False, phrases=None)
    assert (tagged.id, tagged.meta, tagged.sentences) == (7, {"url": "x"}, tokens.sentences)
    assert tagger.explain(TEXT).document.entities == tagger.tag(TEXT).entities

    gold = [laminer.Document(f"Oslo won {n}.", (laminer.Entity(0, 4, "LOC"),)) for n in range(10)]
    for name in ("gold.jsonl", "gold.conll"):
        laminer.write(gold, tmp_path / name, scheme="BIOES")
        assert toy.spans(laminer.read(tmp_path / name)[0])[0] == (0, 4, "LOC")
    report = laminer.evaluate(gold, gold, strict=True, token_level=False)
    assert isinstance(report, laminer.Report) and isinstance(report.by_label["LOC"], laminer.Score)
    assert (report.precision, report.recall, report.f1, report.gold) == (1, 1, 1, 10)
    comparison = laminer.compare(gold, [laminer.Document(d.text) for d in gold], gold)
    assert (comparison.difference, comparison.significant, len(comparison.fixed)) == (1, True, 10)
    with pytest.raises(laminer.LaminerError):
        laminer.load(tmp_path / "nothing")


def test_the_ray_callable():
    from laminer.integrations.ray import BatchTagger

    options = {"column": "body", "labels": ["LOC"], "min_score": 0.5, "threads": 1, "device": "cpu"}
    batch = BatchTagger("english", revision=None, **options)({"body": [TEXT, None]})
    found, nothing = batch["entities"].to_pylist()
    assert_shape(found, [ENTITY])
    assert (names(found), nothing) == (NAMES[1:], None)
    assert [bool(error) for error in batch["laminer_error"].to_pylist()] == [False, True]


@pytest.mark.slow
def test_the_spacy_component():
    import spacy

    nlp = spacy.blank("en")
    config = {"model": "english", "revision": None, "threads": 1, "device": "cpu"}
    nlp.add_pipe("laminer", config=config | {"spans_key": "mine", "overwrite": True})
    doc = nlp(TEXT)
    assert [(span.text, span.label_) for span in doc.ents] == NAMES
    assert_shape(doc.spans["mine"].attrs["scores"], [float])


@pytest.mark.slow
def test_the_routes():
    command = toy.command("serve", "--port", 0, "--threads", 1)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            answer = json.load(urlopen(f"{url}/tag", json.dumps({"texts": [TEXT]}).encode()))
            assert json.load(urlopen(f"{url}/health")) == {"status": "ok"}
            assert "/tag" in json.load(urlopen(f"{url}/openapi.json"))["paths"]
            assert b"<textarea" in urlopen(url).read()
        finally:
            server.terminate()
    assert_shape(answer, {"documents": [{"id": type(None), "text": str, "entities": [ENTITY]}]})
    assert names(answer["documents"][0]["entities"]) == NAMES


@pytest.mark.slow
def test_the_json_of_tag_and_explain():
    record = printed("tag", "--text", TEXT, "--labels", "PER,LOC")
    shape = {"id": type(None), "text": str, "entities": [ENTITY], "laminer": {"labels": [str]}}
    assert_shape(record, shape)
    assert names(record["entities"]) == NAMES
    source = {"start": int, "end": int, "text": str, "weight": float}
    explained = [ENTITY | {"evidence": {"mentions": [source]}}]
    assert_shape(
        printed("explain", "--text", "Oslo won. They flew to Oslo.", "--json"),
        {"text": str, "fusion_weights": dict, "entities": explained},
    )


@pytest.mark.slow
def test_the_json_of_evaluate_and_compare(gold):
    point = dict.fromkeys(["min_score", "precision", "recall"], float)
    aims = "--precision", 0.9, "--recall", 0.9
    assert_shape(
        printed("evaluate", gold, "--model", MODELS["fast"], "--json", *aims),
        REPORT | {"threshold_for_precision": point, "threshold_for_recall": point},
    )
    shape = {"a": REPORT, "b": REPORT, "difference": float, "interval": [float], "broken": list}
    shape |= {"confidence": float, "significant": bool, "documents": int}
    shape |= {"fixed": [SPAN | {"place": str, "mistake": str}]}
    assert_shape(printed("compare", gold, "english", MODELS["fast"], "--json"), shape)


@pytest.mark.slow
def test_the_json_of_check(file):
    path = file("Oslo B-LOC\nwon O\n\nKarl I-PER\nwon O\n\nMara B-PER\nVoss I-PER\n")
    counts = dict.fromkeys(["documents", "annotated", "entities", "nested"], int)
    counts |= {"by_label": {"LOC": int}}
    problem = dict.fromkeys(["kind", "level", "file", "message", "remedy"], str)
    assert_shape(
        printed("check", path, "--json", "--scheme", "IOB2"),
        counts | {"files": {str(path): counts}, "problems": [problem | {"line": int | None}]},
    )


@pytest.mark.slow
def test_the_json_of_audit(gold):
    settings = toy.set_options(toy.TINY | {"folds": 2, "epochs": 1})
    suspects = printed("audit", gold, "--json", *settings)
    shape = {"kind": str, "score": float, "file": str, "line": int, "id": object, "context": str}
    assert_shape(suspects, [shape | dict.fromkeys(["labelled", "suggested"], dict | None)])
    assert_shape(
        [s[side] for s in suspects for side in ("labelled", "suggested") if s[side]], [SPAN]
    )


@pytest.mark.slow
def test_training_with_a_component_of_ones_own(tmp_path, monkeypatch):
    (tmp_path / "parts.py").write_text(COMPONENT)
    monkeypatch.syspath_prepend(tmp_path)
    settings = {"components": ["CL", "parts:Length"], "dev_share": 0.0, "learning_rate": 0.03}
    settings |= {"character_width": 4, "n_character_filters": 8, "sentence_width": 8}
    settings |= {"dropout": 0.0}
    options = {"preset": "amff", "vectors": "none", "epochs": 30, "seed": 0, "progress": False}
    documents = [toy.marked("[Mara Voss|PER] flew to [Oslo|LOC].")] * 16
    trained = laminer.train(documents, output=tmp_path / "model", settings=settings, **options)
    del sys.modules["parts"]
    for tagger in (trained, laminer.load(tmp_path / "model")):
        assert [(e.text, e.label) for e in tagger.tag(TEXT).entities] == NAMES
    assert "parts" not in sys.modules
