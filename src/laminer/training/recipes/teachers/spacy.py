"""A spaCy pipeline as a teacher."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import spacy
from spacy.language import Language

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.training.recipes.teachers.segments import Segment, predict_by_segment
from laminer.training.recipes.teachers.teacher import ModelTeacher, digest_folder

_MAX_WORDS = 400
_RULERS = {"entity_ruler", "future_entity_ruler", "span_ruler"}
_FINDERS = {"ner", "beam_ner", "laminer", *_RULERS}
# These only cost time, unless a ruler's patterns ask for what they set.
_SYNTAX = {"tagger", "morphologizer", "parser", "attribute_ruler", "lemmatizer"}
# spaCy makes tokens of line breaks and takes them into names. Spaces keep every offset.
_UNREADABLE = re.compile(r"[\s\ud800-\udfff]")


class SpacyTeacher(ModelTeacher):
    def __init__(self, folder: Path) -> None:
        """`folder` holds the pipeline's config.cfg."""
        self._path = folder
        try:
            config = spacy.util.load_config(folder / "config.cfg")
            labels = spacy.util.load_meta(folder / "meta.json")["labels"]
            self._factories = {
                name: config["components"][name].get("factory")
                for name in config["nlp"]["pipeline"]
                if name not in config["nlp"].get("disabled", ())
            }
        except Exception as error:
            raise self._unusable(error) from error
        finders = [name for name, factory in self._factories.items() if factory in _FINDERS]
        if not (own := {label for name in finders for label in labels.get(name, ())}):
            raise LaminerError(
                f"The spaCy pipeline {folder} finds no entities. Give one with the component ner."
            )
        super().__init__(own, ["spacy", digest_folder(folder)])

    @cached_property
    def _pipeline(self) -> Language:
        unneeded = _SYNTAX if _RULERS.isdisjoint(self._factories.values()) else set()
        try:
            return spacy.load(
                self._path, exclude=[name for name, f in self._factories.items() if f in unneeded]
            )
        except Exception as error:
            raise self._unusable(error) from error

    def _unusable(self, error: Exception) -> LaminerError:
        return LaminerError(
            f"spaCy cannot load {self._path}: {str(error).strip().splitlines()[0][:200]} Install "
            "what the pipeline requires; for en_core_web_trf, that is spacy-curated-transformers<1."
        )

    def predict(self, documents: Sequence[Document]) -> list[list[Entity]]:
        return predict_by_segment(documents, _MAX_WORDS, self._entities)

    def _entities(self, segments: list[Segment]) -> Iterator[list[Entity]]:
        texts = [_UNREADABLE.sub(" ", segment.text) for segment in segments]
        for segment, doc in zip(segments, self._pipeline.pipe(texts), strict=True):
            offset = segment.starts[0]
            yield [
                Entity(offset + span.start_char, offset + span.end_char, span.label_)
                for span in doc.ents
                if span.label_ in self.labels and span.text.strip()
            ]
