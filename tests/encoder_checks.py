"""What the tests of language models share."""

import numpy as np

from laminer import Document
from laminer.backends.onnx import open_session
from laminer.features.passages import Passage
from laminer.layers.encoders import load_encoder
from laminer.settings.presets import FastSettings
from laminer.store.validation import graph_dangers
from laminer.text.tokens import TokenizerSettings, tokenize


def load(name, **changes):
    return load_encoder(FastSettings(encoder=str(name), **changes)).requires_grad_(False)


def passage(*sentences):
    return Passage.of(
        tokenize(Document.from_tokens(s.split(" ") for s in sentences), TokenizerSettings())
    )


def reader(graph, encoder):
    """Like `encoder.read`, through a graph that a model folder may hold."""
    assert list(graph_dangers(graph)) == []
    session = open_session(graph, 1)
    return lambda text: np.concatenate(
        [session.run(None, window)[0] for window in encoder.text.windows(text)]
    )


# One word; rows of unlike lengths; several windows of rows; a sentence longer than any window
SHAPES = [
    passage("Oslo"),
    passage("Karl won", "Mara Voss flew to Oslo and met Karl .", "No"),
    passage(*["Zoe won in Oslo .", "So"] * 40),
    passage("He left", "Karl met Zoe " * 60 + ".", "Oslo won"),
]
