import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import onnxruntime
import pytest
from toy import assert_same_entities

import laminer
from laminer import LaminerError
from laminer.store.manifest import FORMAT_VERSION

STORED = Path(__file__).parent.parent / "stored"
FILES = [
    "context.onnx",
    "model.json",
    "vectors.safetensors",
    "vocabulary.json",
    "weights.safetensors",
    "word.onnx",
]


@pytest.fixture
def copy(toy_model, tmp_path):
    return Path(shutil.copytree(toy_model, tmp_path / "copy"))


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_of_each_format_gives_its_stored_entities(version):
    expected = laminer.read(STORED / f"format-{version}.jsonl")
    tagged = laminer.load(STORED / f"format-{version}").tag_many(expected)
    assert any(document.entities for document in expected)
    for first, second in zip(tagged, expected, strict=True):
        assert_same_entities(first, second)


def test_a_newer_format_asks_for_an_upgrade(copy):
    edit_manifest(copy, format_version=FORMAT_VERSION + 1, labels="changed beyond recognition")
    with pytest.raises(LaminerError, match="Upgrade Laminer"):
        laminer.load(copy)


@pytest.mark.slow
def test_a_folder_has_only_plain_files_and_no_local_paths(trained_model):
    assert sorted(path.name for path in trained_model.iterdir()) == sorted(
        ["README.md", "names.safetensors", *FILES]
    )
    for path in trained_model.iterdir():
        assert str(Path(laminer.__file__).parent).encode() not in path.read_bytes()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["delete", "cut", "flip"])
def test_damage_is_named(copy, name, damage):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if damage != "delete":
        (copy / name).write_bytes(content[:-9] + (b"\xff" + content[-8:]) * (damage == "flip"))
    with pytest.raises(LaminerError, match=name):
        laminer.load(copy)


@pytest.mark.parametrize(
    "changes", [{"labels": ["A"]}, {"checksums": {"../x": 1}}, {"graphs": {}}, {"temperature": 0}]
)
def test_a_wrong_manifest(copy, changes):
    edit_manifest(copy, **changes)
    with pytest.raises(LaminerError, match=r"damaged.*model\.json"):
        laminer.load(copy)


def test_a_missing_model(tmp_path):
    with pytest.raises(LaminerError, match="no such folder"):
        laminer.load(tmp_path / "nothing")


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is usable"
)
def test_cuda_never_falls_back_in_silence(toy_model):
    with pytest.raises(LaminerError, match="CUDA is not usable"):
        laminer.load(toy_model, device="cuda")


def test_cuda_libraries_are_preloaded_before_a_session_opens(toy_model, monkeypatch):
    calls, session = [], onnxruntime.InferenceSession

    def on_the_cpu(graph, options, providers):
        calls.append(providers)
        return session(graph, options, ["CPUExecutionProvider"])

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: calls.append("preload"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    with pytest.raises(LaminerError, match="CUDA is not usable"):
        laminer.load(toy_model, device="cuda")
    assert calls == ["preload", ["CUDAExecutionProvider"]]


@pytest.mark.slow
def test_an_install_made_of_symbolic_links(tmp_path):
    package = Path(laminer.__file__).parent
    shutil.copytree(package, tmp_path / "laminer", copy_function=os.symlink)
    script = "import laminer; print(laminer.__file__, laminer.load().tag('Oslo won.').entities)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith(str(tmp_path)) and "Oslo" in printed
