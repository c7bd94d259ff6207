import json
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
import toy
import transformers
from encoder_checks import load, passage
from torch.testing import assert_close
from trainers import finish, start

from laminer import LaminerError
from laminer.layers.encoders import Encoder
from laminer.layers.layer_mix import LayerMix
from laminer.layers.tensors import to_tensors
from laminer.training.cache import cache_folder
from laminer.training.data.feature_cache import FeatureCache, digest_encoder


def encode(encoder, text):
    return torch.from_numpy(encoder.read(text))


@pytest.fixture
def elmo_folder(data):
    return data / "formats/elmo"


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LAMINER_CACHE", str(tmp_path))


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_a_word_is_the_mean_of_its_pieces_in_the_chosen_layers_of_the_whole_model(encoders, kind):
    encoder = load(encoders[kind], encoder_layers=[1, 2])
    assert len(encoder.model.encoder.layer) == 2
    whole = transformers.AutoModel.from_pretrained(encoders[kind]).requires_grad_(False)
    pieces = transformers.AutoTokenizer.from_pretrained(encoders[kind])(
        " Zoe won . Karl", return_tensors="pt"
    )
    states = torch.stack(whole(**pieces, output_hidden_states=True).hidden_states[1:3]).mean(0)[0]
    expected = torch.stack([states[slice(*pieces.word_to_tokens(i))].mean(0) for i in range(4)])
    assert_close(encode(encoder, passage("Zoe won .", "Karl"))[:, 0], expected)


@pytest.mark.parametrize("kind", ["bert", "roberta", "elmo"])
def test_no_word_is_dropped_or_truncated(encoders, kind):
    encoder = load(encoders[kind])
    words = ["Ask", "\xad", "\ud83c", "<s>", "京" * 500, *["so"] * 1300]
    first, second = (encode(encoder, passage(" ".join([*words, last]))) for last in "ab")
    assert len(first) == len(words) + 1
    assert first.isfinite().all()
    assert not first[-1].allclose(second[-1])


def test_windows_give_each_word_context_on_both_sides(encoders):
    windows = list(load(encoders["bert"]).text.windows(passage("a b c " * 100 + "d")))
    assert len(windows) > 3
    for window in windows[1:-1]:
        own = np.flatnonzero(window["pooling"].any(axis=0))
        assert (len(window["pieces"]), own[0], own[-1]) == (64, 16, 47)


@pytest.mark.slow
def test_a_pretrained_encoder_by_name():
    try:
        encoder = load("sentence-transformers/all-MiniLM-L6-v2")
    except LaminerError as error:
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip("the Hugging Face hub cannot be reached")
    oslo, paris, ate = encode(encoder, passage("Oslo Paris ate"))[:, 0]
    assert encoder.layers == [3, 4, 5]
    assert torch.cosine_similarity(oslo, paris, 0) > torch.cosine_similarity(oslo, ate, 0)


def test_encoders_that_cannot_be_used(encoders, tmp_path):
    with pytest.raises(LaminerError, match="no encoder folder"):
        load(tmp_path / "nothing")
    with pytest.raises(LaminerError, match="Cannot use the encoder"):
        load(tmp_path)
    with pytest.raises(LaminerError, match=r"names layer 4, but .* has 3"):
        load(encoders["bert"], encoder_layers=[4])
    options = Path(shutil.copytree(encoders["elmo"], tmp_path / "elmo")) / "options.json"
    options.write_text(options.read_text().replace('"dim": 5', '"dim": 6'))
    with pytest.raises(LaminerError, match="do not belong together"):
        load(options.parent)


def test_elmo_token_vectors_equal_allennlps(elmo_folder):
    elmo = load(elmo_folder)
    words = (elmo_folder / "vocab_test.txt").read_text("utf-8").split()
    codes = [{"<S>": [256], "</S>": [257]}.get(word, list(word.encode())) for word in words]
    with h5py.File(elmo_folder / "elmo_token_embeddings.hdf5") as expected:
        found = elmo.tokens(torch.tensor([elmo.text.spell(word) for word in codes]))
        np.testing.assert_allclose(found, expected["embedding"], atol=1e-5)


@pytest.mark.parametrize("stream", range(3))
def test_elmo_states_equal_allennlps(elmo_folder, stream):
    elmo = load(elmo_folder)
    sentences = json.loads((elmo_folder / "sentences.json").read_text("utf-8"))[stream]
    with h5py.File(elmo_folder / f"lm_embeddings_{stream}.hdf5") as stored:
        expected = [stored[str(index)][...] for index in range(len(sentences))]
    # The published outputs carry the state from sentence to sentence; Laminer starts each anew.
    first = encode(elmo, passage(*sentences[::-1]))[-expected[0].shape[1] :, -1]
    np.testing.assert_allclose(first, np.concatenate(expected[0], axis=1), atol=1e-5)
    states = [None, None]
    for sentence, halves in zip(sentences, expected, strict=True):
        window = to_tensors(next(elmo.text.windows(passage(sentence))), torch.device("cpu"))
        tokens = elmo.tokens(window["spellings"])
        for side, direction in enumerate(["forward", "backward"]):
            levels, states[side] = elmo.stacks[side](tokens[window[direction]], states[side])
            found = levels[window[f"{direction}_slots"], 0, -1]
            np.testing.assert_allclose(found, halves[side], atol=1e-5)


def test_the_layer_mix():
    mix, encoded = LayerMix(n_outputs=2, width=3).requires_grad_(False), torch.randn(50, 2, 3)
    mix.measure(encoded)
    mix.shares.copy_(torch.tensor([[0.25], [0.75]]).log())
    mix.scale.fill_(2)
    standard = (encoded - encoded.mean(0)) / encoded.std(0, correction=0)
    assert_close(mix(encoded), 2 * (0.25 * standard[:, 0] + 0.75 * standard[:, 1]))


def test_a_frozen_encoder_reads_each_document_once_even_over_two_runs(
    encoders, own_cache, monkeypatch
):
    compute, computed = Encoder.read, []
    monkeypatch.setattr(Encoder, "read", lambda *a: computed.append(a[1].words) or compute(*a))
    documents = [toy.marked(f"Call [Karl|PER]. He won {n}.") for n in range(8)]
    for preset in ("accurate", "amff"):
        finish(start(documents[:6], documents[6:], preset, encoder=encoders["bert"], epochs=2))
    computed = [words for words in computed if "trial" not in words]  # as the encoder is loaded
    assert sorted(computed) == [["Call", "Karl", ".", "He", "won", str(n), "."] for n in range(8)]


def test_the_cache_keeps_its_bound_and_never_changes_a_result(encoders, own_cache):
    passages = [passage(f"a b {letter}") for letter in "cdefghij"]
    for layers in ([1], [2]):
        encoder = load(encoders["bert"], encoder_layers=layers)
        cache = FeatureCache(encoder, digest_encoder(encoder), 1000, bfloat16=False)
        for text in passages * 2:
            assert_close(torch.from_numpy(cache(text)), encode(encoder, text).half().float())
        files = list(cache_folder("encoded").iterdir())
        assert 500 < sum(path.stat().st_size for path in files) <= 1000
    FeatureCache(encoder, "another", 0, bfloat16=False)(passages[0])
    for path in files:
        path.write_bytes(path.read_bytes()[:-9])
    assert_close(torch.from_numpy(cache(passages[0])), encode(encoder, passages[0]).half().float())


@pytest.mark.parametrize("fine_tune", [False, True])
def test_only_fine_tuning_changes_the_encoder(encoders, fine_tune):
    trainer = start(toy.corpus(9), encoder=encoders["bert"], fine_tune_encoder=fine_tune, epochs=1)
    finish(trainer)
    assert (digest_encoder(trainer.encoder) != trainer.encoder_digest) == fine_tune


def test_loading_writes_no_bar_into_a_log(encoders, capsys):
    load(encoders["bert"])
    assert capsys.readouterr().err == ""
    assert transformers.utils.logging.is_progress_bar_enabled()
