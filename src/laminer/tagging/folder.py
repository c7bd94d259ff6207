"""The model folder: its manifest, and reading its files with damage detected."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.features.batches import Reading
from laminer.features.encoder_text import EncoderText
from laminer.features.vectors import Arrays, WordVectors
from laminer.features.vocabulary import Vocabulary
from laminer.text.tokens import TokenRule

FORMAT_VERSION = 1
BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "english"

MANIFEST = "model.json"
CARD = "README.md"
VOCABULARY = "vocabulary.json"
ENCODER_TEXT = "encoder.json"
VECTORS = "vectors.safetensors"
WEIGHTS = "weights.safetensors"

# A plain name, so that a manifest cannot point outside its folder.
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class Graph(BaseModel):
    file: FileName
    inputs: list[str]
    outputs: list[str]
    explanations: list[str] = []  # further outputs, which tagging does not need


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int
    laminer_version: str
    preset: str
    settings: dict[str, Any]
    labels: tuple[str, ...]
    token_rule: TokenRule
    temperature: Annotated[float, Field(gt=0)]
    reading: Reading = Reading()
    # "word" runs per distinct word, "encoder" (if there is one) per window, "context" per batch.
    graphs: dict[str, Graph]
    training: dict[str, Any]
    dev_scores: dict[str, Any] | None
    checksums: dict[FileName, int]  # CRC-32 of every file but the manifest and the card


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, model: PathLike) -> Self:
        """A folder, or the bundled model by its name. `./english` is a folder of that name."""
        path = BUNDLED / DEFAULT_MODEL if model == DEFAULT_MODEL else Path(model)
        with file_errors("read", path):
            if not (path / MANIFEST).is_file():
                problem = f"it has no {MANIFEST}" if path.exists() else "there is no such folder"
                raise LaminerError(
                    f"{model} is not a model: {problem}. Give a folder made by `laminer train`, "
                    f"or {DEFAULT_MODEL!r} for the bundled model."
                )
            content = (path / MANIFEST).read_bytes()
        try:
            fields = json.loads(content)
            if fields["format_version"] > FORMAT_VERSION:
                raise LaminerError(
                    f"{model} has format version {fields['format_version']}, and this Laminer "
                    f"reads up to {FORMAT_VERSION}. Upgrade Laminer."
                )
            return cls(path, Manifest.model_validate(fields))
        except ValidationError as error:
            raise damaged(path / MANIFEST, f"has a wrong {error.errors()[0]['loc'][0]}") from None
        except (ValueError, KeyError, TypeError):
            raise damaged(path / MANIFEST, "is not a Laminer manifest") from None

    def read(self, name: str) -> bytes:
        path = self.path / name
        if name not in self.manifest.checksums or not path.is_file():
            raise damaged(path, "is missing")
        with file_errors("read", path):
            content = path.read_bytes()
        if zlib.crc32(content) != self.manifest.checksums[name]:
            raise damaged(path, "differs from the file that was saved")
        return content

    def weights(self) -> Arrays:
        return safetensors.numpy.load(self.read(WEIGHTS))

    def vectors(self) -> WordVectors:
        return WordVectors.from_arrays(safetensors.numpy.load(self.read(VECTORS)))

    def vocabulary(self) -> Vocabulary:
        stored = json.loads(self.read(VOCABULARY))
        return Vocabulary(
            stored["characters"],
            tuple(stored["frequent_words"]),
            self.vectors(),
            stored.get("lower_case", False),
        )

    def encoder_text(self) -> EncoderText:
        return EncoderText.from_description(json.loads(self.read(ENCODER_TEXT)))


def vocabulary_files(vocabulary: Vocabulary) -> dict[str, bytes]:
    """The files that `ModelFolder.vocabulary` reads. The JSON has no line end to be translated."""
    stored = {
        "characters": vocabulary.characters,
        "frequent_words": vocabulary.frequent_words,
        "lower_case": vocabulary.lower_case,
    }
    return {
        VOCABULARY: json.dumps(stored).encode(),
        VECTORS: safetensors.numpy.save(vocabulary.vectors.arrays),
    }


def damaged(path: Path, problem: str) -> LaminerError:
    return LaminerError(
        f"The model is damaged: {path} {problem}. Copy its whole folder again, or retrain it."
    )
