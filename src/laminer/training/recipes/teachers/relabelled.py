"""A teacher whose labels are renamed or dropped."""

from collections.abc import Sequence

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.labels import Relabelling
from laminer.formats.options import ReadOptions
from laminer.training.recipes.teachers.teacher import Teacher


class Relabelled(Teacher):
    """The cache keeps the model's own labels, so another choice of labels costs no tagging."""

    def __init__(self, teacher: Teacher, options: ReadOptions) -> None:
        self._teacher, self._options = teacher, options
        self.folder, self.reads_spacing = teacher.folder, teacher.reads_spacing
        relabel, renamed = Relabelling(options), options.rename or {}
        self.labels = frozenset(filter(None, map(relabel.outcome, teacher.labels)))
        known = {"*", *teacher.labels, *renamed.values()}
        dropped = [options.drop] if isinstance(options.drop, str) else options.drop
        if unknown := {*renamed, *dropped} - known:
            raise LaminerError(
                f"The teacher has no label {min(unknown)!r}. "
                f"It has {', '.join(sorted(teacher.labels))}."
            )
        if not self.labels:
            raise LaminerError("--drop leaves the teacher no label. Keep at least one.")

    def label(self, documents: Sequence[Document], *, progress: bool) -> list[Document]:
        relabel = Relabelling(self._options)
        labelled = [
            relabel(document, self.labels)
            for document in self._teacher.label(documents, progress=progress)
        ]
        relabel.announce("The teacher")
        return labelled
