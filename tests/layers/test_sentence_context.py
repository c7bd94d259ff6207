"""A transformer with encoder_context="sentence", its export, and its copy in bfloat16."""

import numpy as np
import pytest
import tiny_encoders
import torch
from encoder_checks import SHAPES, load, passage, reader

from laminer.training.data.feature_cache import FeatureCache, digest_encoder
from laminer.training.export import int8
from laminer.training.export.graphs import export_encoder

KINDS = ["bert", "roberta", "modernbert"]


@pytest.fixture(scope="module")
def folders(encoders, tmp_path_factory):
    return encoders | {"modernbert": tiny_encoders.modernbert(tmp_path_factory.mktemp("modern"))}


@pytest.mark.parametrize("kind", KINDS)
def test_a_sentence_is_read_as_if_it_were_the_whole_document(folders, kind):
    by_sentence, by_document = (
        load(folders[kind], encoder_context=context) for context in ("sentence", "document")
    )
    sentences = ["Oslo", "Mara Voss flew to Oslo and met Karl .", "so " * 300 + ".", "Zoe won"] * 3
    together = by_sentence.read(passage(*sentences))
    alone = np.concatenate([by_document.read(passage(sentence)) for sentence in sentences])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert not np.allclose(together, by_document.read(passage(*sentences)), atol=1e-2)


@pytest.mark.parametrize("kind", KINDS)
def test_what_fills_the_padding_changes_nothing(folders, kind):
    encoder = load(folders[kind], encoder_context="sentence")
    (window,) = encoder.text.windows(SHAPES[1])
    window = {name: torch.from_numpy(array) for name, array in window.items()}
    assert not window["mask"].all()
    filled = window | {"pieces": window["pieces"].where(window["mask"] == 1, 9)}
    torch.testing.assert_close(encoder(filled), encoder(window))


def test_a_very_long_sentence_is_read_to_its_end_in_bounded_windows(folders):
    encoder = load(folders["bert"], encoder_context="sentence")
    first, second = (passage("Hi", "so " * 3000 + last, "Bye") for last in "ab")
    assert max(window["pieces"].size for window in encoder.text.windows(first)) <= 256
    differs = ~np.isclose(encoder.read(first), encoder.read(second), atol=1e-5).all(axis=(1, 2))
    assert (len(differs), *differs[[0, -2, -1]]) == (3003, False, True, False)


def test_the_two_contexts_do_not_share_a_cache(folders):
    contexts = ("sentence", "document")
    assert len({digest_encoder(load(folders["bert"], encoder_context=c)) for c in contexts}) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "context"), [*((kind, "sentence") for kind in KINDS), ("modernbert", "document")]
)
def test_the_exported_graphs_equal_pytorch_in_every_shape(folders, kind, context, monkeypatch):
    encoder = load(folders[kind], encoder_context=context, encoder_layers=[1, 2])
    _, graph = export_encoder(encoder)
    monkeypatch.setattr(int8, "_MIN_WEIGHTS", 200)
    rounded = int8.with_int8_products(graph, encoder.text.windows(SHAPES[1]))
    read, read_rounded = reader(graph, encoder), reader(rounded, encoder)
    for text in SHAPES:
        expected = encoder.read(text)
        np.testing.assert_allclose(read(text), expected, atol=1e-4)
        assert 1e-4 < (read_rounded(text) - expected).std() < 0.05 * expected.std()


@pytest.mark.parametrize("context", ["sentence", "document"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_in_bfloat16_is_close_and_leaves_the_original_exact(folders, kind, context):
    encoder = load(folders[kind], encoder_context=context)
    expected, digest = encoder.read(SHAPES[1]), digest_encoder(encoder)
    found = encoder.in_bfloat16().read(SHAPES[1])
    assert found.dtype == np.float32
    assert 1e-5 < (found - expected).std() < 0.02 * expected.std()
    assert digest_encoder(encoder) == digest
    np.testing.assert_array_equal(encoder.read(SHAPES[1]), expected)


def test_the_cache_keeps_the_two_precisions_apart(folders, tmp_path, monkeypatch):
    monkeypatch.setenv("LAMINER_CACHE", str(tmp_path))
    encoder = load(folders["bert"])
    for bfloat16, source in [(True, encoder.in_bfloat16()), (False, encoder)]:
        cached = FeatureCache(encoder, digest_encoder(encoder), 1e6, bfloat16)(SHAPES[1])
        np.testing.assert_array_equal(cached, source.read(SHAPES[1]).astype(np.float16))


def test_elmo_is_not_rounded(folders):
    encoder = load(folders["elmo"])
    assert encoder.in_bfloat16() is encoder
