"""A small model, trained on what a large one labels. This file does not import PyTorch."""

import logging
import os
from collections.abc import Mapping
from typing import Any

from laminer import formats
from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, needs_extra
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.reports.progress import ProgressOption
from laminer.settings import DEFAULT_PRESET, with_named
from laminer.settings.presets import StudentSettings
from laminer.tagging.tagger import Tagger
from laminer.training.api import Data
from laminer.training.recipes.texts import read_texts
from laminer.training.warm_start.inheritance import open_old_model, settings_from

logger = logging.getLogger(__name__)


def distill(
    teacher: PathLike,
    texts: Data,
    *,
    output: PathLike,
    train: Data | None = None,
    dev: Data | None = None,
    revision: str | None = None,
    start_from: PathLike | None = None,
    start_revision: str | None = None,
    vectors: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    documents: DocumentUnit | None = None,
    column: str | None = None,
    progress: ProgressOption = True,
) -> Tagger:
    """Have the model `teacher` label `texts`, and train a fast model on that and on `train`.

    `texts`, `train` and `dev` are each a path, or several paths or documents; `format`, `documents`
    and `column` describe `texts`. The other arguments are those of `laminer.train`. The student
    takes the teacher's word vectors unless it is given others. `revision` is the teacher's on the
    Hugging Face hub, and `start_revision` that of `start_from`.
    """
    overrides = with_named(
        settings, vectors=vectors and os.fspath(vectors), epochs=epochs, seed=seed
    )
    old = open_old_model(start_from, start_revision)
    students = {DEFAULT_PRESET: StudentSettings}
    required = DEFAULT_PRESET if old else None
    preset, resolved = settings_from(old, required, config, overrides, students)
    gold, held_out = (
        None if data is None else formats.read_annotated(data, ReadOptions(encoding=encoding))
        for data in (train, dev)
    )
    unlabelled = _new_texts(
        read_texts(
            texts,
            ReadOptions(
                format=format,
                encoding=encoding,
                documents=documents,
                column=column,
                for_tagging=True,
            ),
        ),
        [*(gold or ()), *(held_out or ())],
    )
    with needs_extra("train"):
        from laminer.training.recipes.student import PseudoLabelling
        from laminer.training.recipes.teacher import Teacher
        from laminer.training.run import run_training

    return run_training(
        PseudoLabelling(
            Teacher(teacher, revision), unlabelled, gold, held_out, progress is True, old
        ),
        output,
        preset,
        resolved,
        device=device,
        resume=resume,
        overwrite=overwrite,
        progress=progress,
    )


def _new_texts(documents: list[Document], labelled: list[Document]) -> list[Document]:
    """A repeated text would count twice, and one of dev's would flatter the student."""
    seen = {"", *(" ".join(document.text.split()) for document in labelled)}
    kept = []
    for document in documents:
        if (text := " ".join(document.text.split())) not in seen:
            seen.add(text)
            kept.append(document)
    if not kept:
        raise LaminerError("There is no text for the teacher to label, beyond the gold data's own.")
    if dropped := len(documents) - len(kept):
        logger.info(f"{dropped:,} text(s) are empty, repeated or in the gold data, and left out.")
    return kept
