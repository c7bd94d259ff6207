"""Teachers label text for `distill`. Each kind has a file, and `open_teacher` tells them apart."""

import importlib.util
import re
from pathlib import Path

from laminer.errors import LaminerError, PathLike, needs_extra
from laminer.store import hub
from laminer.store.catalogue import DEFAULT_MODEL, model_path
from laminer.store.folder import ModelFolder
from laminer.store.manifest import MANIFEST
from laminer.training.recipes.teachers.own import LaminerTeacher
from laminer.training.recipes.teachers.teacher import Teacher

_SPACY_NAME = re.compile(r"[a-z]{2,3}_[a-z]+_\w+_(sm|md|lg|trf)")


def open_teacher(model: PathLike, revision: str | None = None) -> Teacher:
    """A Laminer model, a spaCy pipeline or a Hugging Face model, by its name or its folder."""
    if hub.is_hub_name(model, revision):
        if hub.first_present(str(model), [MANIFEST, "config.json"], revision) == 1:
            return _transformer(model, revision)
        return LaminerTeacher(ModelFolder.open(model, revision))
    if model != DEFAULT_MODEL and not Path(model, MANIFEST).exists():
        if pipeline := _spacy_folder(model):
            with needs_extra("spacy"):
                from laminer.training.recipes.teachers.spacy import SpacyTeacher
            return SpacyTeacher(pipeline)
        if Path(model, "config.json").is_file():
            return _transformer(model, None)
    if not (model_path(model) / MANIFEST).exists():
        raise LaminerError(
            f"{model} is not a model that can teach. Give a name from `laminer models`, an "
            "installed spaCy pipeline, org/name on the Hugging Face hub, or the folder of such a "
            "model. A folder of predictions is given without texts."
        )
    return LaminerTeacher(ModelFolder.open(model))


def _transformer(model: PathLike, revision: str | None) -> Teacher:
    with needs_extra("transformers"):
        from laminer.training.recipes.teachers.hugging_face import HuggingFaceTeacher
    return HuggingFaceTeacher(str(model), revision)


def _spacy_folder(model: PathLike) -> Path | None:
    """A pipeline's package has its data in a folder named after its version."""
    folder = Path(model)
    if not folder.exists() and str(model).isidentifier():
        package = importlib.util.find_spec(str(model))
        if package and package.origin:
            folder = Path(package.origin).parent
        elif _SPACY_NAME.fullmatch(str(model)):
            raise LaminerError(
                f"The spaCy pipeline {model} is not installed. "
                f"Run: python -m spacy download {model}"
            )
    if not (folder / "meta.json").is_file():
        return None
    configs = [*folder.glob("config.cfg"), *folder.glob("*/config.cfg")]
    return configs[0].parent if configs else None
