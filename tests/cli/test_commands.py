import gzip
import json
import os
import pty
import select
import subprocess
import sys

import pytest
import toy
from toy import assert_one_error, marked, run

import laminer
from laminer import Document, Entity
from laminer.reports.terminal import highlighted, render_scores


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def quoted(output):
    return [[entity["text"] for entity in record["entities"]] for record in records(output)]


@pytest.fixture
def tag(toy_model):
    return lambda *arguments, **options: run("tag", "--model", toy_model, *arguments, **options)


def test_the_bundled_model_tags_a_text():
    [record] = records(run("tag", "--text", "Mara Voss flew to Oslo.").stdout)
    assert list(record) == ["id", "text", "entities"]
    assert 0.5 < record["entities"][1].pop("score") <= 1
    assert record["entities"][1] == {"start": 18, "end": 22, "label": "LOC", "text": "Oslo"}


def test_files_keep_their_offsets_and_keys(tag, file):
    text = file("Hi.\r\nOslo won.", "a.txt")
    lines = file('{"id": 4, "text": "Call Karl. \\ud83c", "url": "x", "entities": []}', "b.jsonl")
    first, second = records(tag(text, lines).stdout)
    assert [(entity["start"], entity["end"]) for entity in first["entities"]] == [(5, 9)]
    assert (second["id"], second["url"], second["text"]) == (4, "x", "Call Karl. \ud83c")


@pytest.mark.slow
def test_filters(tag):
    text = "Karl flew to Oslo."
    output = tag("--labels", "LOC", input=text).stdout
    assert (quoted(output), records(output)[0]["laminer"]) == ([["Oslo"]], {"labels": ["LOC"]})
    scores = sorted(entity["score"] for entity in records(tag(input=text).stdout)[0]["entities"])
    [kept] = records(tag("--min-score", sum(scores) / 2, input=text).stdout)[0]["entities"]
    assert kept["score"] == scores[1]
    assert_one_error(tag("--labels", "CITY", input=text), "no label 'CITY'", "LOC")


def test_every_given_token_gets_a_tag(tag, file):
    sentences = [["Ask", "\xad", "Mara"], ["so"] * 1300, ["Oslo", "won", "."]]
    content = "\n".join("".join(f"{word}\tO\n" for word in words) for words in sentences)
    output = tag(file(content), "--to", "conll", "--scheme", "BIOES", "--documents", "file").stdout
    rows = [line.split("\t") for line in output.splitlines()[1:] if line]
    assert [word for word, _ in rows] == [word for words in sentences for word in words]
    assert rows[-3] == ["Oslo", "S-LOC"]


@pytest.mark.parametrize("line", ["Oslo won.\n", '{"text": "Oslo won."}\n'])
@pytest.mark.slow
def test_a_line_on_an_open_pipe_is_answered(toy_model, line):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(toy.command("tag", "--model", toy_model), **pipes) as process:
        for _ in range(2):
            process.stdin.write(line)
            assert select.select([process.stdout], [], [], 60)[0]
            assert quoted(process.stdout.readline()) == [["Oslo"]]
    assert process.returncode == 0


@pytest.mark.slow
def test_a_long_pipe_keeps_every_line_in_order(tag):
    lines = [f"Oslo won {number}" for number in range(3000)]
    assert [record["text"] for record in records(tag(input="\n".join(lines)).stdout)] == lines


@pytest.mark.slow
def test_a_reader_that_leaves_early_causes_a_quiet_exit(toy_model, file):
    with (
        file("Oslo won.\n" * 20_000, "a.txt").open() as source,
        subprocess.Popen(
            toy.command("tag", "--model", toy_model),
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process,
    ):
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.slow
def test_a_late_fault_keeps_earlier_output(tag, file, tmp_path):
    source = file('{"text": "Oslo won."}\n{"text": ', "a.jsonl")
    result = tag(source)
    assert_one_error(result, "a.jsonl, line 2")
    assert quoted(result.stdout) == [["Oslo"]]
    assert quoted(tag(input=source.read_text()).stdout) == [["Oslo"]]

    lines = "".join(json.dumps({"text": f"Oslo won {n}"}) + "\n" for n in range(3000))
    cut = file(gzip.compress(lines.encode())[:-200], "b.jsonl.gz")
    assert_one_error(tag(cut, "-o", tmp_path / "out.jsonl"), "cut off", "out.jsonl")
    assert 1000 < len(laminer.read(tmp_path / "out.jsonl")) < 3000


def test_the_input_is_never_the_output(tag, file):
    source = file('{"text": "Oslo"}\n', "a.jsonl")
    assert_one_error(tag(source, "-o", source), "both an input and the output")
    assert source.read_text() == '{"text": "Oslo"}\n'


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.slow
def test_a_full_disk(tag):
    assert_one_error(tag("--text", "Oslo", "-o", "/dev/full"), "No space left")
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert_one_error(tag("--text", "Oslo", stdout=full), "No space left")


@pytest.mark.slow
def test_mistakes_get_one_message(tag, file, tmp_path):
    assert_one_error(tag("Oslo won"), "no file Oslo won", "--text")
    assert_one_error(tag(file(b"K\xf6ln", "a.txt")), "line 1", "--encoding")
    assert_one_error(run("tag", "--model", tmp_path), "is not a model")
    assert_one_error(run("train", file("a O\nb\nc O\n"), "-o", tmp_path / "m"), "line 2")
    assert_one_error(run("evaluate", file("")), "is empty")
    assert_one_error(run("evaluate", file("a O\n")), "no entities")


def test_a_terminal_shows_highlighted_text(tag):
    reader, terminal = pty.openpty()
    tag("--text", "Oslo won.", stdout=terminal, env=os.environ | {"TERM": "dumb"})
    assert os.read(reader, 1000) == b"[Oslo LOC] won.\r\n"


def test_text_and_labels_are_never_markup():
    text = "[bold]<b>Acme</b>\x1b[2J"
    document = Document(text, (Entity(0, 17, "[/red]"), Entity(9, 13, "=1+1")))
    assert highlighted(document).plain == "[[bold]<b>[Acme =1+1]</b> [/red]]\ufffd[2J"
    assert "[/red]" in render_scores(laminer.evaluate([document], [document]))


@pytest.mark.slow
def test_evaluate_a_model_and_its_predictions(tag, toy_model, tmp_path):
    gold = tmp_path / "gold.conll"
    laminer.write([marked("[Karl|PER] flew to [Oslo|ORG].")], gold)
    report = json.loads(run("evaluate", gold, "--model", toy_model, "--json").stdout)
    assert (report["precision"], report["recall"], report["f1"]) == (0.5, 0.5, 0.5)
    assert report["by_label"]["PER"]["f1"] == 1
    for name in ("out.jsonl", "out.conll"):
        tag(gold, "-o", tmp_path / name)
        table = run("evaluate", gold, "--predictions", tmp_path / name, "--strict").stdout
        assert "All 50.00 50.00 50.00 2 2" in " ".join(table.split())
        assert "strict mode" in table


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["tag", "--text", "Oslo"]])
@pytest.mark.slow
def test_no_training_library_is_imported(arguments):
    result = run(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "typer" in imported
    assert not imported & {"torch", "accelerate", "onnx", "onnxscript", "huggingface_hub"}


@pytest.mark.parametrize(("preset", "extra"), [("fast", "train"), ("accurate", "transformers")])
def test_a_missing_extra_is_named(file, monkeypatch, preset, extra):
    monkeypatch.delitem(sys.modules, "laminer.training.run", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(laminer.LaminerError, match=rf"`{extra}` extra \(torch"):
        laminer.train(file("Oslo B-LOC\n"), preset=preset)
