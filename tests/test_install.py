"""The package as a user gets it: built, installed alone, and run outside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.slow
def test_the_base_install_tags_without_pytorch(tmp_path, encoders):
    def run(*command, check=True):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=check)

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python, laminer = (tmp_path / "venv/bin" / name for name in ("python", "laminer"))
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", ROOT)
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
