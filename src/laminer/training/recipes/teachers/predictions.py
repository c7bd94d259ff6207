"""Another tagger's stored predictions as a teacher, such as an LLM's."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from laminer import formats
from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.io.inputs import suffix
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Problems
from laminer.formats.registry import FORMATS
from laminer.store.catalogue import DEFAULT_MODEL, MANIFEST, model_path
from laminer.training.recipes.teachers.teacher import Teacher

logger = logging.getLogger(__name__)

_MODEL_FILES = (MANIFEST, "config.json", "meta.json", "config.cfg")


class Predictions(Teacher):
    """It labels only its own `documents`, which hold their entities already."""

    def __init__(self, source: Any, options: ReadOptions) -> None:
        self.name = str(source) if formats.is_path(source) else "the predictions"
        found = _usable_records(source, options)
        self.documents = [document for document in found if document.annotated]
        self.labels = frozenset(e.label for document in self.documents for e in document.entities)
        if not self.labels:
            raise LaminerError(
                f"There are no entities in {self.name}. If they are under a key or column of "
                "their own, name it with --layer."
            )
        if skipped := len(found) - len(self.documents):
            logger.warning(
                f"{skipped:,} text(s) in {self.name} have no usable answer, and are left out."
            )

    def covering(self, texts: Sequence[Document]) -> list[Document]:
        """The predictions for just these texts."""
        known = {spaced_alike(document): document for document in reversed(self.documents)}
        wanted = [text for text in texts if spaced_alike(text)]
        if missing := [text for text in wanted if spaced_alike(text) not in known]:
            raise LaminerError(
                f"{missing[0].place}: this text is not in {self.name} ({len(missing):,} like "
                "this), and a file cannot label new text. Leave the texts out, as predictions "
                "hold their own. If you have several files of predictions, give their folder."
            )
        return [known[spaced_alike(text)] for text in wanted]

    def label(self, documents: Sequence[Document], *, progress: bool) -> list[Document]:
        return [
            dataclasses.replace(d, labels=self.labels) if d.labels is None else d for d in documents
        ]


class _SkippingRecords(Problems):
    """An LLM garbles some answers, and invents or respells some names.

    Such a text is left out whole, as it would teach that the real name is no entity.
    """

    def __init__(self) -> None:
        super().__init__()
        self.skipped: list[LaminerError] = []

    def fail(self, place: Source | str, error: LaminerError) -> None:
        # An error that is yet to be raised is about one entity, and must first end its record.
        if not isinstance(place, Source) or error.__traceback__ is None:
            raise error
        self.skipped.append(error)


def _usable_records(source: Any, options: ReadOptions) -> list[Document]:
    problems = _SkippingRecords()
    options = dataclasses.replace(options, predicted=True, problems=problems)
    try:
        found = formats.read_annotated(source, options)
    except LaminerError as error:
        raise next(iter(problems.skipped), error) from None
    if len(problems.skipped) > len(found):  # then the fault is in the file's form
        raise problems.skipped[0]
    if problems.skipped:
        logger.warning(
            f"{len(problems.skipped):,} prediction(s) are malformed or do not fit their text, and "
            f"are left out. `laminer check` lists them. The first is {problems.skipped[0]}"
        )
    return found


def are_predictions(teacher: Any, *, has_texts: bool) -> bool:
    """Annotations in memory, a file, or a folder that is no model and is given without texts."""
    if not formats.is_path(teacher):
        return True
    if teacher == DEFAULT_MODEL:
        return False
    path = Path(teacher)
    if path.name in _MODEL_FILES and path.is_file():
        raise LaminerError(f"{path} is a part of a model. Give its folder, {path.parent}.")
    if path.is_dir():
        return not (has_texts or any((model_path(teacher) / n).is_file() for n in _MODEL_FILES))
    return path.exists() or any(suffix(path) in format.suffixes for format in FORMATS)


def spaced_alike(document: Document) -> str:
    """Its text in a form that is equal for copies with other white space."""
    return " ".join(document.text.split())
