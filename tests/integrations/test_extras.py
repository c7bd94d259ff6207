"""Each extra as a user gets it: installed alone from a wheel, in a new environment."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import urlopen

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not os.environ.get("LAMINER_TEST_EXTRAS"), reason="slow; set LAMINER_TEST_EXTRAS=1"
    ),
    pytest.mark.xdist_group("ray"),  # one Ray at a time
]
ROOT = Path(__file__).parent.parent.parent
TEXT, NAMES = "Mara Voss flew to Oslo.", ["Mara Voss", "Oslo"]


def run(*command, check=True):
    return subprocess.run(command, capture_output=True, text=True, check=check, timeout=900)


def names(record):
    return [entity["text"] for entity in record["entities"]]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(wheel, tmp_path, monkeypatch):
    def install(extra, *options):
        run(sys.executable, "-m", "venv", "--without-pip", "venv")
        pip = sys.executable, "-m", "pip", "--python", "venv/bin/python"
        run(*pip, "install", "--no-compile", f"{wheel}[{extra}]", *options)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return install


def assert_serves():
    command = "venv/bin/laminer", "serve", "--port=0"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            answer = json.load(urlopen(f"{url}/tag", json.dumps({"texts": [TEXT]}).encode()))
            assert names(answer["documents"][0]) == NAMES
            assert b"Find entities" in urlopen(url).read()
        finally:
            server.terminate()


def test_serve(install):
    install("serve")
    assert_serves()
    assert "`ray` extra" in run("venv/bin/laminer", "tag", "--ray", check=False).stderr


def test_ray(install):
    install("ray")
    Path("in.jsonl").write_text(json.dumps({"text": TEXT}))
    run("venv/bin/laminer", "tag", "in.jsonl", "-o", "out", "--ray", "--threads=1")
    assert names(json.loads(Path("out/part-000000.jsonl").read_text())) == NAMES
    assert "`serve` extra" in run("venv/bin/laminer", "serve", "--port=0", check=False).stderr


def test_spacy(install):
    install("spacy")
    script = (
        "import spacy, sys; nlp = spacy.blank('en'); nlp.add_pipe('laminer'); nlp.to_disk('nlp'); "
        "print([span.text for span in spacy.load('nlp')(sys.argv[1]).ents])"
    )
    assert run("venv/bin/python", "-c", script, TEXT).stdout == f"{NAMES}\n"


def test_the_lower_bounds_hold(install):
    """Of what tagging and reading need. PyTorch's other releases are gigabytes to download."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    required = [*project["dependencies"], *extras["serve"], *extras["parquet"]]
    required += [name for name in extras["transformers"] if name.startswith("h5py")]
    install("serve,parquet", *(name.split(",")[0].replace(">=", "==") for name in required))
    assert_serves()
    run("venv/bin/hf", "--help")
    run(
        "venv/bin/python",
        "-c",
        "import h5py, pyarrow.parquet; from onnxruntime import preload_dlls",
    )
    for model in ("format-2", "presets/accurate"):
        stored = ROOT / "tests/stored"
        arguments = stored / "format-2.jsonl", "--model", stored / model, "--report", "report.html"
        assert "F1" in run("venv/bin/laminer", "evaluate", *arguments).stdout
    assert "--phrases" in run("venv/bin/laminer", "tag", "--help").stdout
    assert "no such folder" in run("venv/bin/laminer", "tag", "--model=./no", check=False).stderr
