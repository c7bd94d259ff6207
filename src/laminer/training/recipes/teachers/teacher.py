"""What `distill` needs of a teacher, and the cache that keeps any text from being tagged twice."""

import dataclasses
import hashlib
import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.features.passages import batched
from laminer.formats.io.outputs import write_file
from laminer.reports.progress import with_bar
from laminer.store.folder import ModelFolder
from laminer.training.cache import cache_folder

logger = logging.getLogger(__name__)

_SHARD_CHARACTERS = 50_000  # the most work that an interruption loses
_Stored = dict[str, list[list[Any]]]  # offsets, labels and scores, under a digest of each text


class Teacher(ABC):
    labels: frozenset[str]
    folder: ModelFolder | None = None  # of a Laminer model, whose word vectors a student takes
    reads_spacing = True  # whether the white space between tokens bears on its labels

    @abstractmethod
    def label(self, documents: Sequence[Document], *, progress: bool) -> list[Document]:
        """The documents with the teacher's entities in place of any that they had."""


class ModelTeacher(Teacher):
    """`identity` is JSON that changes whenever the model's predictions may."""

    def __init__(self, labels: Iterable[str], identity: object) -> None:
        self.labels = frozenset(labels)
        self._cache = cache_folder("taught") / _digest(identity)
        self._warned = False

    @abstractmethod
    def predict(self, documents: Sequence[Document]) -> Iterable[Sequence[Entity]]:
        """The entities of each document."""

    def label(self, documents: Sequence[Document], *, progress: bool) -> list[Document]:
        known: _Stored = {}
        for path in self._cache.glob("*.json"):
            try:
                known |= json.loads(path.read_bytes())
            except (OSError, ValueError):
                continue  # its texts are tagged again
        keys = [_digest([document.text, document.sentences]) for document in documents]
        missing = [pair for pair in zip(keys, documents, strict=True) if pair[0] not in known]
        if missing:
            shards = list(batched(missing, lambda pair: len(pair[1].text), _SHARD_CHARACTERS))
            for shard in with_bar(shards, "The teacher is reading", visible=progress):
                known |= self._tag(dict(shard))
        return [
            dataclasses.replace(
                document,
                entities=tuple(map(_entity, known[key])),
                annotated=True,
                labels=self.labels,
            )
            for key, document in zip(keys, documents, strict=True)
        ]

    def _tag(self, shard: dict[str, Document]) -> _Stored:
        found: _Stored = {
            key: [[e.start, e.end, e.label, e.score] for e in entities]
            for key, entities in zip(shard, self.predict(list(shard.values())), strict=True)
        }
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            write_file([json.dumps(found)], self._cache / f"{_digest(list(shard))}.json")
        except (OSError, LaminerError):
            if not self._warned:
                logger.warning(
                    f"Cannot write to {self._cache}, so the teacher's work is not kept. Set "
                    "LAMINER_CACHE to another folder."
                )
            self._warned = True
        return found


def digest_folder(folder: Path) -> str:
    """Of every file's name and content"""
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _entity(stored: list[Any]) -> Entity:
    start, end, label, score = stored
    return Entity(start, end, label, score=score)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
