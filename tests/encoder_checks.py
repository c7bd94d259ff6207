"""What the tests of language models share."""

from laminer import Document
from laminer.features.passages import Passage
from laminer.layers.encoders import load_encoder
from laminer.settings.presets import FastSettings
from laminer.text.tokens import TokenizerSettings, tokenize


def load(name, **changes):
    return load_encoder(FastSettings(encoder=str(name), **changes)).requires_grad_(False)


def passage(*sentences):
    return Passage.of(
        tokenize(Document.from_tokens(s.split(" ") for s in sentences), TokenizerSettings())
    )
