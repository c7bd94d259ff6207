"""The models that come with the package."""

from pathlib import Path

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "english"
BUNDLED_MODELS = (DEFAULT_MODEL,)  # each is a folder in BUNDLED
