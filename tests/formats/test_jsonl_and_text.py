import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import laminer
from laminer import Document, Entity, LaminerError, formats
from laminer.documents import MAX_CHARACTERS
from laminer.formats.options import ReadOptions


@given(
    st.text(st.sampled_from("\r\n\u2028\0\ud83c\ufeff") | st.characters(codec="utf-8"), min_size=2)
)
def test_json_lines_keep_everything(tmp_path_factory, text):
    documents = [
        Document(
            text,
            (Entity(0, 2, "O", score=0.25), Entity(1, 2, "B-cell")),
            id=3,
            meta={"nested": {"a": [None, text]}},
            sentences=(((0, 1),), ((1, 2),)),
            labels=frozenset({"O", "B-cell"}),
        ),
        Document(text, annotated=False),
        Document(""),
    ]
    path = tmp_path_factory.getbasetemp() / "round.jsonl.gz"
    laminer.write(documents, path)
    assert laminer.read(path) == documents


def test_no_entities_differs_from_not_annotated(file):
    content = '\ufeff{"text": "a"}\r\n\r\n{"text": "b", "entities": []}'
    documents = laminer.read(file(content, "unnamed"))
    assert [(d.annotated, d.source.line) for d in documents] == [(False, 1), (True, 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a"', "not JSON"),
        ('["a"]', '"text"'),
        ('{"text": null}', '"text"'),
        ('{"text": "a", "entities": ["a"]}', "An entity looks like"),
        ('{"text": "a", "entities": [{"start": 0, "end": 1}]}', "entities.0.label"),
        ('{"text": "a", "entities": [{"start": 0, "end": 2, "label": "X"}]}', "outside the text"),
        ('{"text": "a", "laminer": {"future": 1}}', "laminer.future"),
    ],
)
def test_a_bad_record_is_named(file, line, message):
    with pytest.raises(LaminerError, match=rf"a\.jsonl, line 2: .*{message}"):
        laminer.read(file('{"text": "fine"}\n' + line, "a.jsonl"))


@pytest.mark.parametrize(
    ("unit", "texts"),
    [
        (None, ["Hi.\r\nOslo won.\r\n \r\nBye\r\n"]),
        ("paragraph", ["Hi.\r\nOslo won.", "Bye"]),
        ("line", ["Hi.", "Oslo won.", " ", "Bye"]),
    ],
)
def test_plain_text_keeps_its_line_ends(file, unit, texts):
    path = file("Hi.\r\nOslo won.\r\n \r\nBye\r\n", "a.txt")
    assert [document.text for document in laminer.read(path, documents=unit)] == texts


@pytest.mark.parametrize(
    "text",
    [
        "Blood type O\n",
        "The U-Bahn runs.\nTake I-95 north.\n",
        "{sic} a",
        "E-mail Mara",
        "Take I-95",
    ],
)
def test_prose_is_not_mistaken_for_another_format(file, text):
    assert [document.text for document in laminer.read(file(text, "a.txt"))] == [text]


def test_an_oversized_file_is_refused_with_the_remedy(file):
    path = file(("x" * 999 + "\n") * (MAX_CHARACTERS // 1000 + 1), "big.txt")
    with pytest.raises(LaminerError, match=r"big\.txt.*at most.*--documents"):
        laminer.read(path)
    assert len(laminer.read(path, documents="line")) == 20_001


def test_a_cut_gzip_file(file):
    content = gzip.compress(
        "".join(json.dumps({"text": str(n)}) + "\n" for n in range(9999)).encode()
    )
    with pytest.raises(LaminerError, match="cut off or damaged after line"):
        laminer.read(file(content[: len(content) // 2], "a.jsonl.gz"))


def test_a_failed_write_leaves_the_old_file(file):
    path = file("precious", "a.jsonl")
    with pytest.raises(LaminerError, match=r"not JSON.*a\.jsonl\.partial"):
        laminer.write([Document("a"), Document("b", meta={"x": object()})], path)
    assert path.read_text() == "precious"
    laminer.write(formats.stream(f"{path}.partial", ReadOptions()), path)
    assert laminer.read(path) == [Document("a")]


@pytest.mark.parametrize("option", ["format", "encoding", "documents", "scheme"])
def test_an_unknown_option_value(file, option):
    with pytest.raises(LaminerError, match="nonsense"):
        laminer.read(file("a O\n"), **{option: "nonsense"})


def test_dotted_keys_mean_what_nested_ones_do(file):
    own = {"labels": ["LOC"], "sentences": [[[0, 4], [5, 8]]]}
    records = [{"laminer": own}, {f"laminer.{key}": value for key, value in own.items()}]
    lines = (json.dumps({"text": "Oslo won", "entities": []} | record) for record in records)
    for document in laminer.read(file("\n".join(lines), "a.jsonl")):
        assert (document.labels, document.sentences) == ({"LOC"}, (((0, 4), (5, 8)),))
        assert not document.meta
