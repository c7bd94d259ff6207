"""The models and word vectors that come with the package."""

from pathlib import Path

from laminer.errors import PathLike

BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "english"
BASE_MODEL = "english-base"  # from which small data sets are fine-tuned
OPEN_TEXT = BUNDLED / "text/english.txt.gz"  # on which a fine-tuned model rehearses its old labels
DEFAULT_VECTORS = "english-cased"  # the name that `--vectors` knows the bundled table by
MANIFEST = "model.json"
VECTORS = "vectors.safetensors"


def bundled_models() -> list[str]:
    """Their names, with the default first."""
    names = (path.parent.name for path in BUNDLED.glob(f"*/{MANIFEST}"))
    return sorted(names, key=lambda name: (name != DEFAULT_MODEL, name))


def model_path(model: PathLike) -> Path:
    """The folder that a name stands for.

    A user's own model wins over a bundled one, so that a release with a new name changes no
    program's results. "english" has always meant the bundled model, and "./english" the folder.
    """
    if model == DEFAULT_MODEL or (
        model in bundled_models() and not Path(model, MANIFEST).is_file()
    ):
        return BUNDLED / model
    return Path(model)


def bundled_tables() -> dict[str, Path]:
    """The files of word vectors by name: those of a model that has its own, and the shared ones."""
    own = {path.parent.name: path for path in sorted(BUNDLED.glob(f"*/{VECTORS}"))}
    return own | {path.stem: path for path in sorted(BUNDLED.glob("vectors/*.safetensors"))}
