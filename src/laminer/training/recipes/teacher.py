"""A teacher's labels for unlabelled text, kept on disk so that no text is tagged twice."""

import dataclasses
import hashlib
import json
import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from laminer.documents import Document, Entity
from laminer.errors import LaminerError, PathLike
from laminer.features.passages import batched
from laminer.formats.io.outputs import write_file
from laminer.reports.progress import with_bar
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.tagger import Tagger
from laminer.training.cache import cache_folder

logger = logging.getLogger(__name__)

_SHARD_CHARACTERS = 50_000  # the most work that an interruption loses


class Teacher:
    def __init__(self, model: PathLike, revision: str | None = None) -> None:
        self.folder = ModelFolder.open(model, revision)
        deciding = {"labels", "token_rule", "temperature", "checksums"}
        identity = self.folder.manifest.model_dump(mode="json", include=deciding)
        self._cache = cache_folder("taught") / _digest(identity)
        self._warned = False

    @cached_property
    def _tagger(self) -> Tagger:
        return tagger_of(self.folder)

    @property
    def has_encoder(self) -> bool:
        return "encoder" in self.folder.manifest.graphs

    @property
    def reads_spacing(self) -> bool:
        """Whether it learned anything from the white space between tokens."""
        weights = self.folder.weights().get("spacing.weight")
        return weights is not None and bool(weights.any())

    def label(self, documents: Sequence[Document], *, progress: bool) -> list[Document]:
        """The documents with the teacher's entities in place of any that they had."""
        known: dict[str, list[list[Any]]] = {}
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
        labels = frozenset(self.folder.manifest.all_labels)
        return [
            dataclasses.replace(
                document, entities=tuple(map(_entity, known[key])), annotated=True, labels=labels
            )
            for key, document in zip(keys, documents, strict=True)
        ]

    def _tag(self, shard: dict[str, Document]) -> dict[str, list[list[Any]]]:
        """A shard's file holds offsets, labels and scores under a digest of each text."""
        found: dict[str, list[list[Any]]] = {
            key: [[e.start, e.end, e.label, e.score] for e in document.entities]
            for key, document in zip(shard, self._tagger.tag_many(shard.values()), strict=True)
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


def _entity(stored: list[Any]) -> Entity:
    start, end, label, score = stored
    return Entity(start, end, label, score=score)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
