import numpy as np
import onnx
import pytest
import toy
from onnx import numpy_helper, parser
from trainers import finish, start

from laminer.backends.onnx import open_session
from laminer.store.validation import graph_dangers
from laminer.training.export import int8
from laminer.training.export.model_files import export_model


def test_rounding_keeps_the_result_although_one_channel_dwarfs_the_rest():
    generator = np.random.default_rng(0)
    table, weights = (generator.normal(size=(n, 400)).astype(np.float32) for n in (2500, 400))
    table[:, 7] *= 100
    weights[7] /= 100
    model = parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20]> g (int64[n] ids) => (float[n, 400] y) '
        "{ x = Gather(table, ids) y = MatMul(x, weights) }"
    )
    model.graph.initializer.extend(
        map(numpy_helper.from_array, (table, weights), ("table", "weights"))
    )
    rounded = int8.with_int8_products(model.SerializeToString(), [{"ids": np.arange(200)}])
    assert len(rounded) < model.ByteSize() / 2
    assert list(graph_dangers(rounded)) == []
    onnx.checker.check_model(rounded)
    (result,) = open_session(rounded, 1).run(None, {"ids": np.arange(200, 400)})
    expected = table[200:400] @ weights
    assert (result - expected).std() < 0.06 * expected.std()


def test_neighbouring_codes_cannot_overflow_16_bits():
    codes, _ = int8._round_columns(np.random.default_rng(0).random((64, 9), np.float32))
    assert 255 * (codes[0::2].astype(int) + codes[1::2]).max() <= 2**15 - 1


@pytest.mark.slow
@pytest.mark.parametrize("harmful", [False, True])
def test_a_rounding_that_changes_tags_is_not_kept(encoders, monkeypatch, harmful):
    trainer = start(toy.corpus(60), preset="transformer", encoder=encoders["roberta"], epochs=3)
    finish(trainer)
    exact = int8._round_columns
    monkeypatch.setattr(int8, "_MIN_WEIGHTS", 200)
    monkeypatch.setattr(int8, "_round_columns", lambda w: exact(-9 * w if harmful else w))
    manifest = export_model(trainer, "transformer").manifest
    assert ("encoder_int8" in manifest.graphs) == manifest.settings["int8_encoder"] != harmful
