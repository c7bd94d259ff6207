"""A Laminer model as a teacher."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from laminer.documents import Document, Entity
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.tagger import Tagger
from laminer.training.recipes.teachers.teacher import ModelTeacher

_DECIDING = {"labels", "token_rule", "temperature", "checksums"}


class LaminerTeacher(ModelTeacher):
    folder: ModelFolder

    def __init__(self, folder: ModelFolder) -> None:
        identity = folder.manifest.model_dump(mode="json", include=_DECIDING)
        super().__init__(folder.manifest.all_labels, identity)
        self.folder = folder
        spacing = folder.weights().get("spacing.weight")
        self.reads_spacing = spacing is not None and bool(spacing.any())

    @cached_property
    def _tagger(self) -> Tagger:
        return tagger_of(self.folder)

    def predict(self, documents: Sequence[Document]) -> Iterator[Sequence[Entity]]:
        return (document.entities for document in self._tagger.tag_many(documents))
