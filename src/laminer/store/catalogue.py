"""The models and word vectors that come with the package."""

from pathlib import Path

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "english"
BUNDLED_MODELS = (DEFAULT_MODEL,)  # each is a folder in BUNDLED
DEFAULT_VECTORS = "english-cased"  # the name that `--vectors` knows the bundled table by
