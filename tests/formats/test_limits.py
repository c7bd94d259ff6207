"""Input past a limit, input that tries to be a program, and writing that goes wrong."""

import gzip
import io
import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

import laminer
from laminer import Document, LaminerError
from laminer.formats import mirror
from laminer.formats.io.folders import make_folder
from laminer.formats.io.outputs import replacing

SAMPLES = Path(__file__).parent / "samples"
DOCUMENTS = [Document("Oslo won."), Document("Lima lost.")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "opening", "repeated", "message"),
    [
        ("a.conll.gz", "", "Oslo\tB-LOC\n", "without the end of a sentence"),
        ("a.csv.gz", "word,tag\n", "Oslo,B-LOC\n", "without the end of a sentence"),
        ("a.conll.gz", "", "Oslo\tB-LOC\n\n", "unpacks to more than"),
        ("a.txt.gz", "", "word ", "a line may have at most"),
        ("a.json.gz", '[{"text": "a"}', " ", "a line may have at most"),
        ("a.json.gz", "[\n", " \n", "unpacks to more than"),
        ("a.jsonl.gz", '{"text": "a"}\n', " " * 99 + "\n", "white space may run"),
        ("a.xml.gz", "<collection><passage>\n", "<a/>" * 99 + "\n", "500,000 elements"),
        ("a.py.gz", "DATA = [\n", "('a', {'entities': []}),\n", "literal may have at most"),
    ],
)
def test_four_gigabytes_in_a_small_file_are_refused_in_little_memory(
    file, name, opening, repeated, message
):
    part = gzip.compress((repeated * (4_000_000 // len(repeated))).encode())
    path = file(gzip.compress(opening.encode()) + part * 1000, name)
    tracemalloc.start()
    try:
        with pytest.raises(LaminerError, match=message):
            laminer.read(path)
        assert tracemalloc.get_traced_memory()[1] < 400_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_a_long_cell_is_refused_for_its_length(file):
    with pytest.raises(LaminerError, match="line 2: a cell may have at most 20,000,000"):
        laminer.read(file("id,text\n1," + "x" * 20_000_001, "a.csv"))


def test_a_table_of_many_columns(file):
    content = ",".join(["text", *(f"c{n}" for n in range(40_000))]) + "\nOslo" + ",1" * 40_000
    [document] = laminer.read(file(content, "a.csv"))
    assert (document.text, len(document.meta)) == ("Oslo", 40_000)


@pytest.mark.parametrize("depth", [900, 940, 980, 100_000])
def test_deep_json_is_kept_or_refused_for_its_nesting(file, depth):
    nested, out = "[" * depth + "]" * depth, io.StringIO()
    try:
        laminer.write(laminer.read(file(f'{{"text": "a", "k": {nested}}}', "a.jsonl")), out)
    except LaminerError as error:
        assert "line 1: its lists and objects are nested too deeply" in str(error)
    else:
        assert nested in out.getvalue()


@pytest.mark.parametrize("sample", ["markup/bioc.xml", "markup/inception.xmi", "more/pubmed.xml"])
@pytest.mark.parametrize("value", ['SYSTEM "secret.txt"', '"&e;&e;"'])
def test_xml_entities_are_neither_fetched_nor_expanded(file, sample, value):
    file("a secret", "secret.txt")
    body = (SAMPLES / sample).read_text().partition("?>")[2].replace("<!DOCTYPE", "<!-- ")
    content = f"<!DOCTYPE a [<!ENTITY e {value}>]>" + body.replace('dtd">', "-->")
    with pytest.raises(LaminerError, match="line 1: the XML declares an entity"):
        laminer.read(file(content, Path(sample).name))


def test_python_is_never_run(file, tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    assert len(laminer.read(file(f"DATA = [('a', {{'entities': []}})]\n{touch}\n", "a.py"))) == 1
    with pytest.raises(LaminerError, match=r"line 2: .*holds code"):
        laminer.read(file(f"DATA = [('a', {{'entities': []}}),\n({touch}, {{}})]", "a.py"))
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_very_deep_folder(tmp_path):
    deep = Path(*["a"] * 1100)
    make_folder(tmp_path / "in" / deep)
    (tmp_path / "in" / deep / "b.txt").write_text("Oslo")
    try:
        assert [document.text for document in laminer.read(tmp_path / "in")] == ["Oslo"]
        write_folder(tmp_path / "in", tmp_path / "out")
        assert laminer.read(tmp_path / "out" / deep / "b.txt.jsonl")[0].text == "Oslo"
    finally:
        subprocess.run(["rm", "-rf", tmp_path / "in", tmp_path / "out"], check=True)


def write_folder(source, output):
    mirror.write([str(source)], output, laminer.read, format=None, scheme="IOB2", overwrite=False)


def test_a_long_name(file, tmp_path):
    assert laminer.read(file("Oslo", "a" * 251 + ".txt"))[0].text == "Oslo"
    path = file("old", "a" * 249 + ".jsonl")
    with pytest.raises(LaminerError, match=r"\.partial"):
        laminer.write([*DOCUMENTS, Document("", meta={"k": object()})], path)
    laminer.write(DOCUMENTS, path)
    assert laminer.read(path) == DOCUMENTS
    for act in (laminer.read, lambda path: laminer.write(DOCUMENTS, path)):
        with pytest.raises(LaminerError, match="too long"):
            act(tmp_path / ("a" * 300))


def test_read_only_outputs_are_refused_once(file, tmp_path, caplog):
    path = file("precious", "a.jsonl")
    path.chmod(0o444)
    with pytest.raises(LaminerError, match=r"a\.jsonl: it is read-only"):
        laminer.write(DOCUMENTS, path)
    assert path.read_text() == "precious"
    (tmp_path / "out").mkdir(0o555)
    with pytest.raises(LaminerError, match="out: it is read-only"):
        write_folder(path, tmp_path / "out")
    assert not caplog.messages


def failing(error):
    yield from DOCUMENTS
    raise error


def test_the_callers_own_exception_passes_unchanged(tmp_path):
    with pytest.raises(ConnectionError, match="the database"):
        laminer.write(failing(ConnectionError("the database")), tmp_path / "a.jsonl")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_an_interruption_keeps_the_finished_documents(tmp_path, caplog, name):
    with pytest.raises(KeyboardInterrupt):
        laminer.write(failing(KeyboardInterrupt()), tmp_path / name)
    assert laminer.read(tmp_path / name) == DOCUMENTS
    assert f"The finished documents are in {tmp_path / name}" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.slow
def test_a_rerun_clears_what_a_killed_process_left(tmp_path):
    code = "import laminer, os, sys; laminer.write(map(os._exit, [9]), sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.jsonl"], env=os.environ)
    assert [path.suffix for path in tmp_path.iterdir()] == [".unfinished"]
    laminer.write(DOCUMENTS, tmp_path / "a.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(path := tmp_path / "a") as first:
        first.write(b"first")
        with replacing(path) as second:
            second.write(b"second")
        assert path.read_bytes() == b"second"
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


def test_writing_to_an_open_file():
    laminer.write(DOCUMENTS, text := io.StringIO())
    laminer.write([("Köln", {"entities": [(0, 4, "LOC")]})], data := io.BytesIO(), format="conll")
    assert json.loads(text.getvalue().splitlines()[1])["text"] == "Lima lost."
    assert "Köln\tB-LOC" in data.getvalue().decode()
    for act in (lambda: laminer.write(DOCUMENTS, None), lambda: laminer.read(text)):
        with pytest.raises(LaminerError, match=r"Give (a|the) path"):
            act()
