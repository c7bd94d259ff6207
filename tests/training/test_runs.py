"""Whole runs: the output folder, resuming, and what happens when things go wrong."""

import json
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import toy
from toy import assert_one_error, marked

import laminer
from laminer import LaminerError
from laminer.models.amff_components import Component
from laminer.training.export.onnx_rnns import OnnxLaneLSTM
from laminer.training.workspace import Workspace


def train(output, documents=None, **options):
    options = {"settings": toy.TINY, "epochs": 2, "progress": False} | options
    return laminer.train(documents or toy.corpus(30), output=output, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def existing(toy_model, tmp_path):
    return Path(shutil.copytree(toy_model, tmp_path / "model"))


@pytest.fixture
def interrupted(tmp_path):
    def stop_in_second_epoch(progress):
        if progress.epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "model", progress=stop_in_second_epoch)
    assert not (tmp_path / "model").exists()
    return tmp_path / "model"


@pytest.mark.slow
def test_a_run_that_is_stopped_and_killed_ends_with_identical_weights(tmp_path):
    laminer.write(toy.corpus(150), tmp_path / "a.jsonl")
    arguments = ["train", tmp_path / "a.jsonl", "--epochs", 6, *toy.set_options(toy.TINY), "-o"]
    whole = toy.run(*arguments, tmp_path / "whole")
    assert (whole.returncode, whole.stdout) == (0, "")
    for shown in ("held out", "Epoch 6/6", "F1", " left", "unseen in training"):
        assert shown in whole.stderr

    def stop(after, how):
        with subprocess.Popen(
            toy.command(*arguments, tmp_path / "pieces", "--resume"),
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            next(line for line in process.stderr if line.startswith(after))
            process.send_signal(how)
            return process.stderr.read(), process.wait()

    said, status = stop("Epoch 1/6", signal.SIGINT)
    assert (status, "--resume" in said, "Traceback" in said) == (130, True, False)
    stop("Epoch", signal.SIGKILL)
    assert not (tmp_path / "pieces").exists()
    resumed = toy.run(*arguments, tmp_path / "pieces", "--resume")
    assert "Epoch 2/6" not in resumed.stderr
    assert contents(tmp_path / "pieces") == contents(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "pieces", "whole"]


def test_resuming_on_other_data_or_settings_names_the_change(interrupted):
    edited = [*toy.corpus(30)[1:], marked("[Oslo|PER]")]
    with pytest.raises(LaminerError, match="changed: the training data"):
        train(interrupted, edited, resume=True)
    with pytest.raises(LaminerError, match=r"epochs \(2, now 3\)"):
        train(interrupted, epochs=3, resume=True)


def test_an_interrupted_run_is_not_discarded_unasked(interrupted):
    with pytest.raises(LaminerError, match="Add --resume"):
        train(interrupted)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-9],
        lambda content: (
            content[: len(content) // 2] + bytes(999) + content[len(content) // 2 + 999 :]
        ),
        lambda content: content.replace(b'\\"epoch\\": 1', b'\\"epoch\\": 2'),
    ],
    ids=["cut", "zeroed", "edited"],
)
def test_a_damaged_checkpoint_does_not_resume(interrupted, damage):
    checkpoint = interrupted.with_name("model.training") / "checkpoint.safetensors"
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    with pytest.raises(LaminerError, match=r"damaged.*--overwrite"):
        train(interrupted, resume=True)


def test_two_runs_into_one_folder(tmp_path):
    other = Workspace(tmp_path / "model", resume=False, overwrite=False)
    with other.claimed(), pytest.raises(LaminerError, match="Another run"):
        train(tmp_path / "model")


@pytest.mark.parametrize("resume", [False, True])
def test_a_model_is_not_overwritten_unasked(existing, toy_model, resume):
    with pytest.raises(LaminerError, match="--overwrite"):
        train(existing, resume=resume)
    assert contents(existing) == contents(toy_model)
    assert list(existing.parent.iterdir()) == [existing]


def test_the_current_folder_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LaminerError, match="folder inside it"):
        train(".")


class TooWide(Component):
    width = own_width = 1

    def describe(self, words):
        return words.character_ids.float()


def test_a_users_faulty_component_is_refused_before_training(tmp_path, caplog):
    caplog.set_level("INFO")
    with pytest.raises(LaminerError, match=r"widths and code of .*TooWide"):
        train(tmp_path / "model", preset="amff", settings={"components": [f"{__name__}:TooWide"]})
    assert "The paper uses GloVe" in caplog.text
    assert list(tmp_path.iterdir()) == []


def test_another_folder_is_never_overwritten(file, tmp_path):
    file("{}", "model.json")
    with pytest.raises(LaminerError, match="is not a model"):
        train(tmp_path, overwrite=True)


@pytest.mark.slow
def test_overwriting_keeps_the_users_files_and_the_model_stands_alone(existing, file, tmp_path):
    (existing / "notes.txt").write_text("mine")
    (existing / "encoder.onnx").write_text("the old model's")
    vectors = file("Oslo 1 0\nKarl 0 1\n", "v.txt")
    trained = train(existing, vectors=vectors, overwrite=True)
    vectors.unlink()
    moved = existing.rename(tmp_path / "moved")
    assert (moved / "notes.txt").read_text() == "mine"
    assert not (moved / "encoder.onnx").exists()
    assert json.loads((moved / "model.json").read_text())["settings"]["vectors"] == "v.txt"
    assert laminer.load(moved).tag("Call Karl in Oslo.") == trained.tag("Call Karl in Oslo.")


@pytest.mark.slow
def test_a_wrong_export_is_caught_and_the_old_model_stays(existing, toy_model, monkeypatch):
    export = OnnxLaneLSTM.read_sums
    monkeypatch.setattr(OnnxLaneLSTM, "read_sums", lambda *given: export(*given) * 0.9)
    with pytest.raises(LaminerError, match="differ from the trained network"):
        train(existing, overwrite=True)
    assert contents(existing) == contents(toy_model)


@pytest.mark.slow
def test_a_full_disk_leaves_the_old_model(existing, toy_model, tmp_path):
    laminer.write(toy.corpus(30), tmp_path / "a.jsonl")
    result = toy.run(
        *["train", tmp_path / "a.jsonl", "-o", existing, "--overwrite", "--vectors", "none"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert_one_error(result, "Cannot write", "--resume")
    assert contents(existing) == contents(toy_model)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.jsonl", "model"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "is empty"), ("a O\nb O\n", "no entities in"), ("Just some prose.", "no annotations")],
)
def test_data_with_nothing_to_learn(file, tmp_path, content, message):
    with pytest.raises(LaminerError, match=message) as raised:
        train(tmp_path / "model", file(content, "data.txt"))
    assert "data.txt" in str(raised.value)
    assert [path.name for path in tmp_path.iterdir()] == ["data.txt"]


@pytest.mark.parametrize("device", ["cuda:99", "abacus"])
def test_an_unusable_device(tmp_path, device):
    with pytest.raises(LaminerError, match="Cannot train on the device"):
        train(tmp_path / "model", device=device)


@pytest.mark.slow
def test_the_sample_corpus_with_default_settings():
    examples = Path(__file__).parents[2] / "examples"
    tagger = laminer.train(examples / "kitchen-train.conll", progress=False)
    gold = laminer.read(examples / "kitchen-test.conll")
    assert laminer.evaluate(gold, tagger.tag_many(gold)).f1 > 0.8
