"""The README, the guide for contributors and the manual: their examples, and their figures."""

import json
import re
import shutil

import pytest
from manual import ROOT, blocks, run_page

import laminer

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
RESULTS = ROOT / "benchmarks/results"
ON_THE_HUB = {
    "FacebookAI/roberta-base": "roberta",
    "google-bert/bert-base-multilingual-cased": "bert",
}


@pytest.fixture(scope="module")
def hub(encoders, tmp_path_factory):
    """A cache of the Hugging Face hub, with tiny encoders under the names that the manual uses."""
    cache = tmp_path_factory.mktemp("hub")
    for name, kind in ON_THE_HUB.items():
        repository = cache / f"models--{name.replace('/', '--')}"
        shutil.copytree(encoders[kind], repository / "snapshots" / ("0" * 40))
        (repository / "refs").mkdir()
        (repository / "refs/main").write_text("0" * 40)
    return {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_as_written(page, hub, tmp_path):
    if page.name == "CONTRIBUTING.md":  # its examples change the source
        shutil.copytree(ROOT / "src", tmp_path / "src")
        hub = hub | {"PYTHONPATH": str(tmp_path / "src")}
    run_page(page, tmp_path, hub)


def test_the_reference_has_every_public_name():
    listed = re.findall(r"(?m)^::: laminer\.(\w+)$", (ROOT / "docs/api.md").read_text("utf-8"))
    assert sorted(listed) == sorted(laminer.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_files_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    created = {title for _, title, _ in blocks(page)}
    paths = set(re.findall(r"\b(?:benchmarks|scripts|tests|src|examples|docs)/[\w/.-]*\w", text))
    paths |= {f"benchmarks/accuracy/{name}.py" for name in re.findall(r"-m accuracy\.(\w+)", text)}
    packages = "|".join(path.name for path in ROOT.glob("src/laminer/*/"))
    paths |= {f"src/laminer/{path}" for path in re.findall(rf"`((?:{packages})/[\w/]+\.py)`", text)}
    assert [path for path in paths - created if not (ROOT / path).exists()] == []


@pytest.mark.slow
def test_every_benchmark_can_be_imported(benchmark_module):
    for path in [*ROOT.glob("benchmarks/*.py"), *ROOT.glob("benchmarks/accuracy/[a-z]*.py")]:
        name = ".".join(path.relative_to(ROOT / "benchmarks").with_suffix("").parts)
        assert benchmark_module(name).__doc__


def test_the_readme_gives_the_bundled_models_own_figures():
    speed = json.loads((RESULTS / "speed.json").read_text())["systems"]["english"]
    f1 = json.loads((RESULTS / "robustness/english.json").read_text())["conll_test"]
    readme = (ROOT / "README.md").read_text("utf-8")
    assert f"| The bundled model | {f1:.1f} | {round(speed['words_per_second'], -3):,} |" in readme


def test_the_false_alarms_of_compare_are_given_as_measured():
    rates = json.loads((RESULTS / "false_alarms.json").read_text())["percent_by_documents"]
    manual = " ".join((ROOT / "docs/benchmarks.md").read_text("utf-8").split())
    assert f"{rates['10']:.1f}% of trials with 10 documents, and {rates['100']:.1f}% with" in manual
