import csv
import logging
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import marked, spans

import laminer
from laminer import Document, Entity, LaminerError
from laminer.formats import render


@st.composite
def documents(draw):
    text = "a" + draw(st.text('ab |#"\t\n\r\u2028é京🎉')) + "b"
    visible = [index for index, character in enumerate(text) if not character.isspace()]
    edges = st.lists(st.sampled_from(visible), min_size=2, max_size=2).map(sorted)
    found = draw(st.lists(st.tuples(edges, st.sampled_from(["O", "B-cell", "é"])), min_size=1))
    return Document(text, tuple(Entity(a, b + 1, label) for (a, b), label in found))


@pytest.mark.parametrize("format", ["jsonl", "brat", "pubtator", "label-studio"])
@settings(max_examples=60)
@given(originals=st.lists(documents(), min_size=1, max_size=3))
def test_there_and_back(format, originals):
    originals = [Document(d.text, d.entities, id=f"d{n}") for n, d in enumerate(originals)]
    with tempfile.TemporaryDirectory() as folder:
        laminer.write(originals, Path(folder, "out"), format=format)
        returned = laminer.read(Path(folder, "out"))
    blanked = str.maketrans("\r\n", "  ") if format == "pubtator" else {}
    for original, document in zip(originals, returned, strict=True):
        assert document.text.translate(blanked) == original.text.translate(blanked)
        assert spans(document) == spans(original)
        assert format == "brat" or document.id == original.id


@pytest.mark.parametrize("format", ["conll", "brat", "pubtator", "label-studio"])
def test_a_text_that_is_not_annotated_never_comes_back_as_empty(tmp_path, caplog, format):
    written = [Document("Lima", annotated=False), marked("[Oslo|LOC]"), Document("none")]
    laminer.write(written, tmp_path / "out", format=format)
    returned = laminer.read(tmp_path / "out")
    assert sorted(d.text for d in returned if d.annotated) == ["Oslo", "none"]
    assert len(returned) == 3 or "not annotated, which are left out (1)" in caplog.text


def test_what_a_format_cannot_hold_is_counted(caplog):
    caplog.set_level(logging.INFO)
    entities = (Entity(0, 1, "X", score=0.5),)
    list(render([Document("a\nb\nc", entities, meta={"k": 1}, labels=frozenset("X"))], "pubtator"))
    for loss in (
        "other keys in 1",
        "scores in 1",
        "labels were annotated (1)",
        "become spaces (1)",
    ):
        assert loss in caplog.text


def test_no_cell_is_a_formula(tmp_path):
    names = ["=1+1", "+a", "-a", "@a", " =a", 'x;=1,"']
    laminer.write([Document(n, (Entity(0, len(n), n),), id=n) for n in names], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        cells = [{row["id"], row["label"], row["text"]} for row in csv.DictReader(stream)]
    assert cells == [{f"'{name}"} for name in names[:-1]] + [{names[-1]}]


def test_redacted_text_has_no_trace_of_what_it_hides():
    text = "Bank of Norway Ltd hired Mara Voss. MARA\nVOSS, not Maradona, agreed."
    found = [(0, 14, "ORG"), (8, 14, "LOC"), (8, 18, "X"), (25, 34, "PER")]
    document = Document(text, tuple(Entity(*s) for s in found), id="Mara", meta={"who": "Voss"})
    assert (
        "".join(render([document], "redacted")) == "[ORG] hired [PER]. [PER], not Maradona, agreed."
    )
    text = "MARA MCVEY, US. Mara McVey told us; mara mcvey"
    document = Document(text, (Entity(0, 10, "PER"), Entity(12, 14, "LOC")))
    assert "".join(render([document], "redacted")) == "[PER], [LOC]. [PER] told us; [PER]"
    with pytest.raises(LaminerError, match="nothing in it would be hidden"):
        list(render([Document(text, annotated=False)], "redacted"))


@pytest.mark.parametrize(
    ("name", "format", "warned"),
    [
        ("a.parquet", None, True),
        ("a.txt.gz", None, True),
        ("a.parquet", "jsonl", False),
        ("a.json.gz", None, False),
        ("a", None, False),
    ],
)
def test_json_lines_under_another_formats_name_are_announced(
    tmp_path, caplog, name, format, warned
):
    laminer.write([Document("Oslo won.")], tmp_path / name, format=format)
    assert ("gets JSON lines" in caplog.text) == warned
    assert laminer.read(tmp_path / name, format="jsonl")[0].text == "Oslo won."
