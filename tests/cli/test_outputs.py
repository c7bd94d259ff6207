"""An output never costs the user an input, or finished work."""

import shutil
import signal
import subprocess
import time

import pytest
import toy
from toy import assert_one_error, run

import laminer

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "arguments",
    [
        "tag --text Oslo --phrases places.tsv -o places.tsv",
        "tag --text Oslo --phrases places.tsv -o link.jsonl",
        "tag --text Oslo --phrases places.txt -o places.ann",
        "tag --text Oslo --model model -o model/model.json",
        "evaluate gold.conll --model model --report model/word.onnx",
        "evaluate gold.conll --report gold.conll",
    ],
)
def test_no_file_that_an_option_names_is_replaced(arguments, file, toy_model, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    shutil.copytree(toy_model, tmp_path / "model")
    (tmp_path / "link.jsonl").symlink_to(file("Oslo\tCITY\n", "places.tsv"))
    file("Oslo\n", "places.txt"), file("Oslo B-LOC\n", "gold.conll")
    before = contents()
    assert_one_error(run(*arguments.split(), cwd=tmp_path), "both an input and the output")
    assert contents() == before


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_an_interrupted_run_keeps_its_finished_documents(number, toy_model, file, tmp_path):
    source = file("Oslo won.\n" * 2_000_000, "in.txt")
    (folder := tmp_path / "out").mkdir()
    arguments = "tag", source, "--documents", "line", "--model", toy_model, "-o", folder / "a.jsonl"
    with subprocess.Popen(
        toy.command(*arguments),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(p.stat().st_size for p in folder.iterdir()):
            time.sleep(0.01)
        process.send_signal(number)
        said = process.stderr.read()
    assert process.returncode == 128 + number
    assert said == f"Warning: Interrupted. The finished documents are in {folder / 'a.jsonl'}.\n"
    assert [path.name for path in folder.iterdir()] == ["a.jsonl"]
    assert {document.text for document in laminer.read(folder / "a.jsonl")} == {"Oslo won."}
