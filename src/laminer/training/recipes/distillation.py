"""A small model, trained on what a large one labels. This file does not import PyTorch."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from laminer import formats
from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, needs_extra
from laminer.formats.options import Declared, DocumentUnit, ReadOptions
from laminer.reports.progress import ProgressOption
from laminer.settings import DEFAULT_PRESET, with_named
from laminer.settings.presets import StudentSettings
from laminer.tagging.tagger import Tagger
from laminer.training.api import Data
from laminer.training.recipes.teachers import open_teacher
from laminer.training.recipes.teachers.predictions import Predictions, are_predictions, spaced_alike
from laminer.training.recipes.teachers.relabelled import Relabelled
from laminer.training.recipes.teachers.teacher import Teacher
from laminer.training.recipes.texts import read_texts
from laminer.training.warm_start.inheritance import open_old_model, settings_from

logger = logging.getLogger(__name__)


def distill(
    teacher: Data,
    texts: Data | None = None,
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
    layer: str | None = None,
    tag_names: Sequence[str] | None = None,
    annotator: str | int | None = None,
    skip_empty: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: Collection[str] = (),
    annotates: Declared | None = None,
    progress: ProgressOption = True,
) -> Tagger:
    """Train a fast model on what `teacher` finds in `texts`, and on the gold data in `train`.

    The other arguments are those of `laminer.train`. Those from `format` to `annotates` describe
    the texts or predictions, and not the gold data.

    Args:
        teacher: The name or folder of a Laminer model, a spaCy pipeline or a Hugging Face
            token-classification model. Or any tagger's predictions, as a path or in memory.
        texts: A path, or several paths or documents. Predictions hold their own texts.
        revision: The teacher's branch, tag or commit on the Hugging Face hub.
        start_revision: The same for `start_from`.
        vectors: By default those of a Laminer teacher, or else the bundled English ones.
        rename: New names for the teacher's labels.
        drop: Labels of the teacher's that the student should not learn.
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
    options = ReadOptions(
        format=format,
        encoding=encoding,
        documents=documents,
        column=column,
        layer=layer,
        tag_names=tag_names,
        annotator=annotator,
        skip_empty=skip_empty,
        rename=rename,
        drop=drop,
        annotates=annotates,
    )
    labelled = [*(gold or ()), *(held_out or ())]
    source = teacher if formats.is_path(teacher) else _listed(teacher)
    with needs_extra("train"):
        from laminer.training.recipes.student import PseudoLabelling
        from laminer.training.run import run_training

    if are_predictions(source, has_texts=texts is not None):
        opened, taught = _from_predictions(source, texts, revision, options, labelled)
    else:
        opened, taught = _from_model(source, texts, revision, options, labelled)
    return run_training(
        PseudoLabelling(opened, taught, gold, held_out, progress is True, old),
        output,
        preset,
        resolved,
        device=device,
        resume=resume,
        overwrite=overwrite,
        progress=progress,
    )


def _listed(teacher: Any) -> list[Any]:
    if not isinstance(teacher, Iterable) or isinstance(teacher, Mapping):
        raise LaminerError(
            f"The teacher must be a name, a path or a list of predictions, not {teacher!r:.60}. "
            "Save a loaded model and give its folder, or give the documents that it has tagged."
        )
    return list(teacher)


def _from_predictions(
    source: Any,
    texts: Data | None,
    revision: str | None,
    options: ReadOptions,
    labelled: list[Document],
) -> tuple[Teacher, list[Document]]:
    from laminer.analysis.checks import announce_checks

    if revision is not None:
        raise LaminerError("Predictions have no revision. Leave --revision out.")
    teacher = Predictions(source, options)
    documents = teacher.documents
    if texts is not None:
        documents = teacher.covering(read_texts(texts, _for_texts(options)))
    documents = _new_texts(documents, labelled)
    announce_checks({teacher.name: documents}, [])
    return teacher, documents


def _from_model(
    model: Any,
    texts: Data | None,
    revision: str | None,
    options: ReadOptions,
    labelled: list[Document],
) -> tuple[Teacher, list[Document]]:
    if texts is None:
        raise LaminerError(
            f"{model} is no file of predictions, and a model needs text to label. Name that after "
            f"it: laminer distill {model} TEXTS -o FOLDER"
        )
    for name in ("layer", "tag_names", "annotator", "skip_empty", "annotates"):
        if getattr(options, name):
            raise LaminerError(
                f"--{name.replace('_', '-')} describes a file of predictions, and the teacher "
                f"{model} is a model. Leave it out."
            )
    documents = _new_texts(read_texts(texts, _for_texts(options)), labelled)
    teacher = open_teacher(model, revision)
    return Relabelled(teacher, options) if options.rename or options.drop else teacher, documents


def _for_texts(options: ReadOptions) -> ReadOptions:
    return ReadOptions(
        format=options.format,
        encoding=options.encoding,
        documents=options.documents,
        column=options.column,
        for_tagging=True,
    )


def _new_texts(documents: list[Document], labelled: list[Document]) -> list[Document]:
    """A repeated text would count twice, and one of dev's would flatter the student."""
    seen = {"", *(spaced_alike(document) for document in labelled)}
    kept = []
    for document in documents:
        if (text := spaced_alike(document)) not in seen:
            seen.add(text)
            kept.append(document)
    if not kept:
        raise LaminerError("There is no text for the teacher to label, beyond the gold data's own.")
    if dropped := len(documents) - len(kept):
        logger.info(f"{dropped:,} text(s) are empty, repeated or in the gold data, and left out.")
    return kept
