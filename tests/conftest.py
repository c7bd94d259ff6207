import importlib
import os
import shutil
from pathlib import Path

import pytest
import toy
from hypothesis import settings

import laminer

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# The tests' networks are too small to gain from threads, which only contend on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def cache_outside_the_home_folder(tmp_path_factory):
    os.environ["LAMINER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Folders of tiny language models with random weights, by kind."""
    import tiny_encoders

    return {
        kind: str(getattr(tiny_encoders, kind)(tmp_path_factory.mktemp(kind)))
        for kind in ("bert", "roberta", "elmo")
    } | {"flair": str(Path(__file__).parent / "stored/flair")}


@pytest.fixture(scope="session")
def data():
    """The folder with corpora/ and formats/, which are not part of the repository."""
    folder = Path(os.environ.get("LAMINER_TEST_DATA", "unset"))
    if not (folder / "corpora").is_dir():
        pytest.skip("LAMINER_TEST_DATA does not name a folder with the corpora")
    return folder


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """A stored `trained_model`, for the tests that need some model and no training."""
    stored = Path(__file__).parent / "stored/presets/fast"
    return Path(shutil.copytree(stored, tmp_path_factory.mktemp("toy") / "model"))


@pytest.fixture(scope="session")
def trained_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "model"
    laminer.train(
        toy.corpus(300),
        dev=toy.corpus(60, seed=1),
        output=folder,
        settings=toy.TINY,
        epochs=14,
        progress=False,
    )
    return folder


@pytest.fixture(scope="session")
def tagger(toy_model):
    return laminer.load(toy_model, threads=2)


@pytest.fixture(scope="session")
def english():
    return laminer.load()


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    return importlib.import_module


@pytest.fixture
def file(tmp_path):
    """Writes exactly the given text or bytes, and returns the path."""

    def write(content, name="data.conll"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="module")
def browser():
    """Chromium. Playwright 1.66 starts a system's Firefox (153, 157) but cannot open a page."""
    from playwright.sync_api import expect, sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=60_000)
    # Whatever the browser wants of the network for itself, it finds no host.
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
