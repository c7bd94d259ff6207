"""Stored models in the compiled core against ONNX Runtime, and the core under strain."""

import json
import pickle
import shutil
import signal
import subprocess
import sys
import zlib
from functools import cache

import numpy as np
import pytest
import safetensors.numpy
import toy
from back_ends import BEST, INSTRUCTION_SETS, TEXTS, using
from hypothesis import given, settings
from hypothesis import strategies as st
from pinned import ARTICLE, STORED

import laminer
from laminer import Document, LaminerError, core
from laminer.backends import native
from laminer.tagging.recognizers.native import NativeRecognizer

# With whole-word vectors; with two networks and a lexicon; nested, pairwise and with a lexicon
MODELS = ["english", STORED / "format-2", STORED / "presets/fast-nested"]


@cache
def loaded(model, name):
    with using(name):
        return laminer.load(model, threads=1)


def assert_agrees(model, texts, name=BEST, min_score=0.1):
    """Rounding may move a span across the threshold, but no further."""
    sides = []
    for chosen in (name, "off"):
        with using(chosen):
            for recognizer in loaded(model, chosen).recognizers:
                assert isinstance(recognizer, NativeRecognizer) == (chosen != "off")
            documents = [Document(t) if isinstance(t, str) else t for t in texts]
            found = loaded(model, chosen).recognizers[0].recognize(documents, min_score)
            sides.append(
                {
                    (n, e.start, e.end, e.label, e.text): e.score
                    for n, own in enumerate(found)
                    for e in own
                }
            )
    for span in sides[0].keys() | sides[1].keys():
        assert abs(sides[0].get(span, min_score) - sides[1].get(span, min_score)) < 3e-3, span
    return sides[0]


@pytest.mark.parametrize("model", MODELS, ids=str)
@settings(max_examples=25)
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_any_text_gets_the_same_spans(model, texts):
    tokenized = Document.from_tokens([[text or "x", "won"] for text in texts])
    assert_agrees(model, [*texts, tokenized])


@pytest.mark.parametrize("name", INSTRUCTION_SETS)
@pytest.mark.parametrize("model", MODELS, ids=str)
def test_each_instruction_set_across_every_kind_of_cut(model, name):
    unbroken = " ".join([ARTICLE.replace("\n", " ")] * 30)
    assert assert_agrees(model, [ARTICLE, unbroken, unbroken.replace(".", "")], name, min_score=0)


def test_neither_the_batch_nor_the_cache_changes_a_score(monkeypatch):
    texts = [f"{ARTICLE} Word{n}" for n in range(120)]
    together = list(loaded("english", BEST).tag_many(texts))
    monkeypatch.setattr(native, "_CACHE_BYTES", 150_000)  # it starts afresh again and again
    with using(BEST):
        forgetful = laminer.load(threads=1)
    assert [forgetful.tag(text) for text in texts] == together


def forged(tmp_path, file, change):
    folder = shutil.copytree(STORED / "format-1", tmp_path / "model")
    arrays = safetensors.numpy.load_file(folder / file)
    change(arrays)
    safetensors.numpy.save_file(arrays, folder / file)
    manifest = json.loads((folder / "model.json").read_text())
    manifest["checksums"][file] = zlib.crc32((folder / file).read_bytes())
    (folder / "model.json").write_text(json.dumps(manifest))
    return folder


FAULTS = {
    "cut": lambda array: array[..., :-1].copy(),
    "flat": lambda array: array.ravel() if array.ndim > 1 else array[None],
    "NaN": lambda array: array * np.nan,
    "huge": lambda array: array + 1e30,
}
_WEIGHTS = safetensors.numpy.load_file(STORED / "format-1/weights.safetensors")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_wrong_weight_is_refused(tmp_path, fault):
    for name in sorted(name for name in _WEIGHTS if not name.startswith("word_scores")):
        folder = forged(
            tmp_path / name,
            "weights.safetensors",
            lambda a, n=name: a.update({n: FAULTS[fault](a[n])}),
        )
        with using(BEST), pytest.raises(LaminerError, match="The model is damaged"):
            laminer.load(folder)


def test_a_key_without_a_vector_is_refused(tmp_path):
    def change(arrays):
        arrays.update(keys=np.array([5], np.uint64), rows=np.zeros((1, 1), np.float16))

    with using(BEST), pytest.raises(LaminerError, match=r"damaged.*missing"):
        laminer.load(forged(tmp_path, "vectors.safetensors", change))


def test_a_pickle_opens_where_there_is_no_core(tmp_path):
    with using(BEST):
        tagger = laminer.load(shutil.copytree(STORED / "format-3", tmp_path / "model"))
    with using("off"):
        copy = pickle.loads(pickle.dumps(tagger))
        assert not isinstance(copy.recognizers[0], NativeRecognizer)
        assert toy.spans(copy.tag(ARTICLE)) == toy.spans(tagger.tag(ARTICLE))


@pytest.mark.slow
@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_ends_a_long_document(threads):
    """On the portable kernels, these texts would take many minutes."""
    script = (
        # A shell's background jobs ignore SIGINT, and so would their children.
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"import laminer; tagger = laminer.load(threads={threads}); print(flush=True); "
        "list(tagger.tag_many(['a ' * 9_000_000] * 2))"
    )
    with using("portable"):
        run = subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1, text=True)
    try:
        run.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(1)
        run.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in run.communicate(timeout=30)[1]
    finally:
        run.kill()


def test_the_version_names_the_back_end():
    with using(BEST):
        assert f"compiled core, {BEST}" in toy.run("--version").stdout
    with using("mmx"), pytest.raises(LaminerError, match=r"LAMINER_CORE is 'mmx'.*portable, off"):
        laminer.load()


def test_a_missing_core_is_mentioned_once(monkeypatch, caplog, toy_model):
    monkeypatch.setattr(core, "_USABLE", {})
    monkeypatch.delenv("LAMINER_CORE", raising=False)
    core.warn_if_missing.cache_clear()
    for _ in range(2):
        assert laminer.load(toy_model).tag("Karl won.").entities
    assert caplog.text.count("without its compiled core") == 1
