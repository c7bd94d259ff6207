"""The package as a user gets it: built, installed alone, and run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def copy_of_source(folder):
    """A build leaves files beside the source, and would take up those of an earlier one."""
    for name in ("src", "native"):
        shutil.copytree(
            ROOT / name,
            folder / "source" / name,
            ignore=shutil.ignore_patterns("*.so", "*.egg-info"),
        )
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "source")
    return folder / "source"


@pytest.mark.slow
def test_without_a_compiler_the_wheel_builds_fits_and_tags(tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", copy_of_source(tmp_path)]
    no_compiler = os.environ | {"CC": "no-such-compiler", "CXX": "no-such-compiler"}
    subprocess.run(build, cwd=tmp_path, env=no_compiler, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 89_000_000  # the core adds less than 1 MB
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    unpacked = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "LAMINER_CORE": ""}
    tag = [sys.executable, "-m", "laminer", "tag", "--text", "Mara Voss flew to Oslo."]
    run = subprocess.run(tag, cwd=tmp_path, env=unpacked, capture_output=True, text=True)
    assert [entity["text"] for entity in json.loads(run.stdout)["entities"]] == [
        "Mara Voss",
        "Oslo",
    ]
    assert run.stderr.count("without its compiled core") == 1


@pytest.mark.slow
def test_the_base_install_tags_without_pytorch(tmp_path, encoders):
    def run(*command, check=True):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=check)

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python, laminer = (tmp_path / "venv/bin" / name for name in ("python", "laminer"))
    source = copy_of_source(tmp_path)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", source)
    assert "compiled core, " in run(laminer, "--version").stdout
    assert "No module named 'torch'" in run(python, "-c", "import torch", check=False).stderr
    assert list(tmp_path.glob("venv/lib/*/site-packages/laminer/py.typed"))

    record = json.loads(run(laminer, "tag", "--text", "Mara Voss flew to Oslo.").stdout)
    assert [entity["text"] for entity in record["entities"]] == ["Mara Voss", "Oslo"]
    # Without transformers beside it, pip is free to choose another release of tokenizers.
    script = (
        "import sys, numpy, tokenizers; from laminer.features.vectors import SubwordVectors; "
        "pieces = tokenizers.Tokenizer.from_file(sys.argv[1]); "
        "print(SubwordVectors.build(pieces, numpy.eye(200)).lookup(['Oslo']).any())"
    )
    assert run(python, "-c", script, Path(encoders["bert"], "tokenizer.json")).stdout == "True\n"
    refused = run(laminer, "train", ROOT / "examples/kitchen-train.conll", "-o", "m", check=False)
    assert refused.returncode == 2
    assert "`train` extra" in refused.stderr
