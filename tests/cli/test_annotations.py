"""convert, check, and tag on folders and exports."""

import json
import os

import pytest
from toy import assert_one_error, run

import laminer
from laminer import LaminerError


def test_convert(file, tmp_path):
    source = file(
        '{"text": "Mara in Oslo", "label": [[0, 4, "PERSON"], [8, 12, "GPE"]]}', "a.jsonl"
    )
    result = run("convert", source, "--to", "conll", "--rename", "PERSON,P=PER", "--drop", "GPE")
    assert result.stdout.split()[2:] == ["Mara", "B-PER", "in", "O", "Oslo", "O"]
    assert "1 GPE dropped, 1 PERSON renamed to PER" in result.stderr
    run("convert", source, "-o", tmp_path / "brat", "--to", "brat")
    assert laminer.read(tmp_path / "brat")[0].entities == laminer.read(source)[0].entities
    again = run("convert", tmp_path / "brat/document.ann", "-o", tmp_path / "brat", "--to", "brat")
    assert_one_error(again, "both an input and the output")


def test_pretty_printed_json_on_a_pipe():
    piped = json.dumps([{"text": "Oslo", "label": [[0, 4, "LOC"]]}], indent=2)
    assert run("convert", "-", "--to", "redacted", input=piped).stdout == "[LOC]"


def test_check_lists_every_problem_with_its_line(file):
    columns = file("a\tO\nOslo\tB-LOC\n\nb\tO\nLima\tI-LOC\n\nRome\tB-LOC\nOslo\tO\n")
    lines = file(
        '{"text": "a", "label": [[0, 9, "X"]]}\n{\n{"text": "ab", "label": [[0, 1, "X"]]}',
        "b.jsonl",
    )
    result = run("check", columns, lines, "--json")
    assert_one_error(result, "2 part(s) cannot be read", "b.jsonl, line 1")
    report = json.loads(result.stdout)
    assert report["by_label"] == {"LOC": 3, "X": 1}
    assert {(p["kind"], p["file"], p["line"]) for p in report["problems"]} >= {
        ("unreadable", str(lines), 2),
        ("misaligned", str(lines), 3),
        ("illegal-tags", str(columns), 5),
        ("unlabelled-name", str(columns), 8),
        ("rare-label", str(columns), 2),
    }
    shown = run("check", columns)
    assert shown.returncode == 0
    assert f"{columns}, line 5: the tags I-LOC break the IOB2 scheme" in shown.stdout


def test_a_folder_is_mirrored_and_a_rerun_skips_what_is_done(file, tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    changed, _ = file("Oslo won.", "in/a.txt"), file("Lima won.", "in/sub/a.txt")
    faulty, refused = file('{"text": "Oslo"}\n{', "in/b.jsonl"), file("x", "in/c.pdf")
    output = tmp_path / "in/out"

    def written():
        return {p.relative_to(output).as_posix() for p in output.rglob("*") if p.is_file()}

    result = run("tag", tmp_path / "in", "-o", output)
    assert_one_error(result, "2 file(s) failed", "b.jsonl", "c.pdf")
    assert written() == {"a.txt.jsonl", "sub/a.txt.jsonl"}

    faulty.write_text('{"text": "Oslo", "label": [[0, 1, "OLD"]], "url": "x"}')
    refused.unlink()
    changed.write_text("Paris won.")
    os.utime(output / "a.txt.jsonl", (0, 0))
    result = run("tag", tmp_path / "in", "-o", output)
    assert "2 file(s) written" in result.stderr
    assert "1 were there already" in result.stderr
    assert laminer.read(output / "a.txt.jsonl")[0].text == "Paris won."
    assert list(json.loads((output / "b.jsonl").read_text())) == ["id", "text", "entities", "url"]


def test_tag_to_redacted_and_to_brat(file, tmp_path):
    (tmp_path / "in").mkdir()
    source = file("Mara Voss flew to Oslo.", "in/a.txt")
    assert run("tag", source, "--to", "redacted").stdout == "[PER] flew to [LOC]."
    run("tag", source.parent, "--to", "brat", "-o", tmp_path / "out")
    assert (tmp_path / "out/a.ann").read_text() == "T1\tPER 0 9\tMara Voss\nT2\tLOC 18 22\tOslo\n"
    into_input = run("tag", source, "--to", "redacted", "-o", source.parent, "--overwrite")
    assert_one_error(into_input, "both an input and an output")


def test_train_takes_a_declaration_for_each_file(file, monkeypatch):
    def stop(documents, *_, **__):
        raise LaminerError([(d.entities[0].label, d.labels) for d in documents])

    monkeypatch.setattr("laminer.training.data.training_data.prepare_data", stop)
    full, partial = file("Oslo B-GPE\n"), file("aspirin B-DRUG\n", "b.conll")
    with pytest.raises(LaminerError) as stopped:
        laminer.train([full, partial], rename={"GPE": "LOC"}, annotates={partial: ["DRUG"]})
    assert stopped.value.args[0] == [("LOC", None), ("DRUG", {"DRUG"})]
