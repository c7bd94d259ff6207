"""A model that release 0.2.0 stored keeps its entities and scores."""

import json

import pytest
from pinned import MODELS, RESULTS, observe

import laminer
from laminer import core


def assert_close(found, expected, place):
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), place
        for key in expected:
            assert_close(found[key], expected[key], f"{place}, {key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), place
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, f"{place}, {index}")
    else:  # processors round differently, and the compiled core multiplies in 16 bits
        assert found == pytest.approx(expected, abs=1e-3 if core.kernels() else 2e-4), place


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_gives_its_recorded_results(name):
    expected = json.loads((RESULTS / f"{name}.json").read_text())
    assert any(expected["best path"])
    assert_close(observe(laminer.load(MODELS[name], threads=1)), expected, name)
