"""The model folder: its manifest, and reading its files with damage and danger detected."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.features.batches import Reading
from laminer.features.encoder_text import EncoderText
from laminer.features.lexicon import Lexicon
from laminer.features.vectors import Arrays, WordVectors
from laminer.features.vocabulary import Vocabulary
from laminer.tagging import hub, vetting
from laminer.text.tokens import TokenRule

FORMAT_VERSION = 2
BUNDLED = Path(__file__).parent.parent / "bundled"
DEFAULT_MODEL = "english"

MANIFEST = "model.json"
CARD = "README.md"
VOCABULARY = "vocabulary.json"
ENCODER_TEXT = "encoder.json"
LEXICON = "lexicon.json"
NAMES = "names.safetensors"
VECTORS = "vectors.safetensors"
WEIGHTS = "weights.safetensors"

_MAX_MANIFEST_BYTES = 20_000_000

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
    temperature: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    reading: Reading = Reading()
    # "word" runs per distinct word, "encoder" (if there is one) per window, "context" per batch.
    graphs: dict[str, Graph]
    training: dict[str, Any]
    dev_scores: dict[str, Any] | None
    checksums: dict[FileName, int]  # CRC-32 of every file but the manifest and the card
    # The models that this one went on from and still needs, the latest first
    earlier: list["Earlier"] = []

    @field_validator("labels")
    @classmethod
    def _distinct_names(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if not all(labels) or len(set(labels)) < len(labels):
            raise ValueError("a label is empty or repeated")
        return labels

    @field_validator("reading")
    @classmethod
    def _reads_something(cls, reading: Reading) -> Reading:
        sizes = reading.row_tokens, reading.passage_tokens, reading.batch_tokens
        if any(size is not None and size < 1 for size in (*sizes, reading.passage_sentences)):
            raise ValueError("tagging would never end")
        return reading

    @property
    def all_labels(self) -> tuple[str, ...]:
        """`labels` are only those of its own network."""
        return tuple(sorted(set(self.labels).union(*(part.labels for part in self.earlier))))

    @property
    def files(self) -> list[str]:
        """Those that Laminer reads, whatever else the checksums name."""
        known = {VOCABULARY, ENCODER_TEXT, LEXICON, NAMES, VECTORS, WEIGHTS}
        known.update(graph.file for graph in self.graphs.values())
        for part in self.earlier:
            known.update(part.prefix + name for name in part.manifest.files)
        return sorted(known.intersection(self.checksums))


class Earlier(BaseModel):
    """Its files have a prefix, except the word vectors, which all share."""

    prefix: FileName
    labels: tuple[str, ...]  # those that it is still asked for
    manifest: Manifest


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest
    commit: str | None = None  # of a model from the hub
    prefix: str = ""  # of an earlier model within the folder

    @classmethod
    def open(cls, model: PathLike, revision: str | None = None) -> Self:
        """A folder, the bundled model, or `org/name` on the hub. `./english` is a folder."""
        if hub.is_hub_name(model, revision):
            path = hub.fetch(str(model), MANIFEST, revision).parent
            manifest = _read_manifest(path, model)
            for name in manifest.files:  # by commit, in case a branch moves meanwhile
                hub.fetch(str(model), name, path.name)
            return cls(path, manifest, path.name)
        path = BUNDLED / DEFAULT_MODEL if model == DEFAULT_MODEL else Path(model)
        return cls(path, _read_manifest(path, model))

    @property
    def bundled(self) -> bool:
        return self.path == BUNDLED / DEFAULT_MODEL

    def read(self, name: str) -> bytes:
        path = self.path / (name if name == VECTORS else self.prefix + name)
        with file_errors("read", path):
            if name not in self.manifest.checksums or not path.is_file():
                raise damaged(path, "is missing")
            content = _own(path).read_bytes()
        if zlib.crc32(content) != self.manifest.checksums[name]:
            raise damaged(path, "differs from the file that was saved")
        if not self.bundled and any(name == graph.file for graph in self.manifest.graphs.values()):
            with self.faults_named(name):
                if danger := next(vetting.graph_dangers(content), None):
                    raise LaminerError(
                        f"The model is refused: {path} {danger}. "
                        "Use a model as `laminer train` saved it."
                    )
        return content

    @contextmanager
    def faults_named(self, name: str = "") -> Iterator[None]:
        """Checksums find accidents. A file that was made wrongly fails in whatever reads it."""
        try:
            yield
        except (LaminerError, ImportError, MemoryError):
            raise
        except Exception as error:
            cause = str(error).strip().split("\n")[0][:200]
            raise damaged(self.path / name, f"is not what Laminer saves ({cause!r})") from error

    def weights(self) -> Arrays:
        with self.faults_named(WEIGHTS):
            return safetensors.numpy.load(self.read(WEIGHTS))

    def vectors(self) -> WordVectors:
        with self.faults_named(VECTORS):
            return WordVectors.from_arrays(safetensors.numpy.load(self.read(VECTORS)))

    def vocabulary(self) -> Vocabulary:
        with self.faults_named(VOCABULARY):
            stored = json.loads(self.read(VOCABULARY))
            return Vocabulary(
                stored["characters"],
                tuple(stored["frequent_words"]),
                self.vectors(),
                stored.get("lower_case", False),
            )

    def encoder_text(self) -> EncoderText:
        with self.faults_named(ENCODER_TEXT):
            return EncoderText.from_description(json.loads(self.read(ENCODER_TEXT)))

    def lexicon(self) -> Lexicon | None:
        if LEXICON not in self.manifest.checksums:
            return None
        with self.faults_named(LEXICON):
            return Lexicon(**json.loads(self.read(LEXICON)))

    def names(self) -> set[int] | None:
        """The keys of the names in its training data, which format version 1 does not have."""
        if NAMES not in self.manifest.checksums:
            return None
        with self.faults_named(NAMES):
            return set(safetensors.numpy.load(self.read(NAMES))["keys"].tolist())

    def earlier(self) -> list[tuple["ModelFolder", tuple[str, ...]]]:
        return [
            (ModelFolder(self.path, part.manifest, self.commit, part.prefix), part.labels)
            for part in self.manifest.earlier
        ]

    def contents(self) -> dict[str, bytes]:
        """The files of a copy of this model."""
        with file_errors("read", self.path):
            plain = [name for name in (MANIFEST, CARD) if (self.path / name).is_file()]
            files = {name: _own(self.path / name).read_bytes() for name in plain}
        return files | {name: self.read(name) for name in self.manifest.files}


def _read_manifest(folder: Path, model: PathLike) -> Manifest:
    path = folder / MANIFEST
    with file_errors("read", folder):
        if not path.is_file():
            problem = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
            raise LaminerError(
                f"{model} is not a model: {problem}. Give a folder made by `laminer train`, "
                f"org/name on the Hugging Face hub, or {DEFAULT_MODEL!r} for the bundled model."
            )
        if _own(path).stat().st_size > _MAX_MANIFEST_BYTES:
            raise damaged(path, f"has more than {_MAX_MANIFEST_BYTES:,} bytes")
        content = path.read_bytes()
    try:
        fields = json.loads(content)
        if fields["format_version"] > FORMAT_VERSION:
            raise LaminerError(
                f"{model} has format version {fields['format_version']}, and this Laminer "
                f"reads up to {FORMAT_VERSION}. Upgrade Laminer."
            )
        return Manifest.model_validate(fields)
    except ValidationError as error:
        place = error.errors()[0]["loc"] or ("key",)
        raise damaged(path, f"has a wrong {place[0]}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged(path, "is not a Laminer manifest") from None


def _own(path: Path) -> Path:
    if not vetting.stays_inside(path, path.parent):
        raise LaminerError(
            f"The model is refused: {path} is a link to a file outside its folder. If you made "
            "the link, put the file itself in its place."
        )
    return path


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
