"""A model's files, read with damage and danger detected."""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.features.encoder_text import EncoderText
from laminer.features.lexicon import Lexicon
from laminer.features.vectors import Arrays, WordVectors
from laminer.features.vocabulary import Vocabulary
from laminer.store import hub, validation
from laminer.store.catalogue import BASE_MODEL, BUNDLED, bundled_models, bundled_tables, model_path
from laminer.store.manifest import (
    CARD,
    ENCODER_TEXT,
    FORMAT_VERSION,
    LEXICON,
    MANIFEST,
    NAMES,
    VECTORS,
    VOCABULARY,
    WEIGHTS,
    Manifest,
)

_MAX_MANIFEST_BYTES = 20_000_000


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest = field(hash=False, repr=False)
    name: str
    commit: str | None = None  # of a model from the hub
    # If set, the content of each file, and nothing is read from `path`
    files: Mapping[str, bytes] | None = field(default=None, compare=False, repr=False)
    # For an older network: the model that holds it, and the prefix of its files there
    owner: "ModelFolder | None" = None
    prefix: str = ""

    @classmethod
    def open(cls, model: PathLike, revision: str | None = None) -> Self:
        """A folder, a bundled model, or `org/name` on the hub. `./english` is a folder."""
        if hub.is_hub_name(model, revision):
            path = hub.fetch(str(model), MANIFEST, revision).parent
            manifest = _read_manifest(path, model)
            for name in manifest.files:  # by commit, in case a branch moves meanwhile
                hub.fetch(str(model), name, path.name)
            return cls(path, manifest, str(model), path.name)
        path = model_path(model)
        return cls(path.absolute(), _read_manifest(path, model), path.resolve().name)

    @classmethod
    def open_bundled(cls, name: str) -> Self:
        """The bundled model, even where a user's folder has its name."""
        return cls.open(BUNDLED / name)

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], name: str) -> Self:
        """A model in memory, from what `contents` gave."""
        manifest = _parse_manifest(files.get(MANIFEST, b""), Path(name, MANIFEST), name)
        return cls(Path(name), manifest, name, files=files)

    def in_memory(self) -> Self:
        """A copy that outlives the folder on disk."""
        return replace(self, files=self.contents())

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the files, so that it works on another machine too."""
        if self.bundled and self.owner is None:
            return ModelFolder.open_bundled, (self.path.name,)
        return ModelFolder, tuple(vars(self if self.owner else self.in_memory()).values())

    @property
    def bundled(self) -> bool:
        return self.path.parent == BUNDLED

    @property
    def is_base(self) -> bool:
        return self.bundled and self.path.name == BASE_MODEL

    def path_of(self, name: str) -> Path:
        """Where a file lies. A bundled model may share its word vectors with others."""
        if name != VECTORS:
            return self.path / (self.prefix + name)
        whole = self.owner or self
        if self.bundled and whole.files is None and not (self.path / name).is_file():
            return bundled_tables().get(whole.manifest.vectors_name, self.path / name)
        return self.path / name

    def read(self, name: str) -> bytes:
        path = self.path_of(name)
        content = self._content(path) if name in self.manifest.checksums else None
        if content is None:
            raise damaged(path, "is missing")
        if zlib.crc32(content) != self.manifest.checksums[name]:
            raise damaged(path, "differs from the file that was saved")
        if not self.bundled and any(name == graph.file for graph in self.manifest.graphs.values()):
            with self.faults_named(name):
                if danger := next(validation.graph_dangers(content), None):
                    raise LaminerError(
                        f"The model is refused: {path} {danger}. "
                        "Use a model as `laminer train` saved it."
                    )
        return content

    def _content(self, path: Path) -> bytes | None:
        if (files := (self.owner or self).files) is not None:
            return files.get(path.name)
        with file_errors("read", path):
            return _own(path).read_bytes() if path.is_file() else None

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
            if self.bundled and (self.owner or self).files is None:
                # A checksum and a copy would take a tenth of a command's start.
                return WordVectors.from_arrays(_mapped(self.path_of(VECTORS)))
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
        """The older networks of a fine-tuned model, each with the labels that are left to it."""
        return [
            (replace(self, manifest=p.manifest, files=None, owner=self, prefix=p.prefix), p.labels)
            for p in self.manifest.earlier
        ]

    def contents(self) -> dict[str, bytes]:
        """The files of a copy of this model."""
        files = {name: self.read(name) for name in self.manifest.files}
        plain = {name: self._content(self.path / name) for name in (MANIFEST, CARD)}
        return files | {name: content for name, content in plain.items() if content is not None}


def _read_manifest(folder: Path, model: PathLike) -> Manifest:
    path = folder / MANIFEST
    with file_errors("read", folder):
        if not path.is_file():
            problem = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
            raise LaminerError(
                f"{model} is not a model: {problem}. Give a folder made by `laminer train`, "
                "org/name on the Hugging Face hub, or a bundled model: "
                f"{', '.join(bundled_models())}."
            )
        if _own(path).stat().st_size > _MAX_MANIFEST_BYTES:
            raise damaged(path, f"has more than {_MAX_MANIFEST_BYTES:,} bytes")
        return _parse_manifest(path.read_bytes(), path, model)


def _parse_manifest(content: bytes, path: Path, model: PathLike) -> Manifest:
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


def _mapped(path: Path) -> Arrays:
    """The arrays of a safetensors file, read as they are used. Its own library would copy them."""
    content, arrays = np.memmap(path, mode="c").view(np.ndarray), {}
    header_end = 8 + int(content[:8].view("<u8")[0])
    for name, stored in json.loads(content[8:header_end].tobytes()).items():
        kind, bits = stored["dtype"][0].lower(), int(stored["dtype"][1:])  # as in F32 and U8
        own = content[header_end:][slice(*stored["data_offsets"])]
        arrays[name] = own.view(f"<{kind}{bits // 8}").reshape(stored["shape"])
    return arrays


def _own(path: Path) -> Path:
    """An installer may make links of the bundled files, as uv and Nix do."""
    if path.parent.parent != BUNDLED and not validation.stays_inside(path, path.parent):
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
