"""The working folder beside a model's place: its lock, its checkpoint and the unfinished model."""

import hashlib
import json
import logging
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from torch import Tensor

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats.io.outputs import replacing
from laminer.layers.tensors import stored_tensors
from laminer.store import saving
from laminer.store.manifest import MANIFEST

logger = logging.getLogger(__name__)


class Workspace:
    def __init__(
        self, output: PathLike, *, resume: bool, overwrite: bool, manifest: str = MANIFEST
    ) -> None:
        """`manifest` is the file by which an earlier result of the same command is known."""
        self._manifest = manifest
        self.output = Path(output).resolve()
        self._name = str(output)
        self._resume, self._overwrite = resume, overwrite
        self._folder = self.output.parent / f"{self.output.name}.training"
        self._checkpoint = self._folder / "checkpoint.safetensors"
        self._previous = self._folder / "previous"
        self._tensors: dict[str, Tensor] = {}
        self._notes: dict[str, Any] = {}
        self._staging = self._folder / "model"

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the output for this run, or refuse before any time is spent."""
        saving.check_replaceable(self._name)
        lock = FileLock(self._folder / "lock", blocking=False)
        with file_errors("write", self._name):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise LaminerError(
                    f"Another run is training into {self._name}. Wait, or choose another folder."
                ) from None
        try:
            with file_errors("write", self._name):
                if self._previous.exists() and not self.output.exists():
                    self._previous.rename(self.output)  # killed between the renames of `publish`
                self._check_place()
            yield
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
            lock.release()
            if not self._checkpoint.exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    self._folder.rmdir()

    def _check_place(self) -> None:
        if self._checkpoint.exists() and self._resume:
            self._tensors, self._notes = self._read_checkpoint()
            self._overwrite |= self._notes["overwrite"]
        elif self._checkpoint.exists() and not self._overwrite:
            raise LaminerError(
                f"An interrupted run into {self._name} is waiting in {self._folder}. "
                "Add --resume to continue it, or --overwrite to start again."
            )
        self._check_output()

    def _read_checkpoint(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        with suppress(SafetensorError, ValueError, KeyError, TypeError):
            with safe_open(self._checkpoint, "pt") as stored:
                metadata = stored.metadata()
            tensors = safetensors.torch.load(self._checkpoint.read_bytes())
            notes = json.loads(metadata["notes"])
            checksum = _checksum(tensors, metadata["notes"])
            if metadata.get("checksum", checksum) == checksum:  # release 0.2 wrote none
                return tensors, notes
        raise LaminerError(
            f"{self._checkpoint} is damaged. Start again with --overwrite, not --resume."
        )

    def _check_output(self) -> None:
        saving.check_vacant(self._name, self._overwrite, self._manifest)

    def load_checkpoint(
        self, identity: Mapping[str, Any]
    ) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        """The state to resume from, if there is one and it is of this very run."""
        if not self._notes:
            if self._resume:
                logger.info("No epoch of an earlier run was finished, so training starts anew.")
            return None
        before = self._notes["identity"]
        changes = [
            f"the {key}" if " " in key else f"{key} ({before.get(key)!r}, now {value!r})"
            for key, value in identity.items()
            if before.get(key) != value
        ]
        if changes:
            raise LaminerError(
                f"Cannot resume, as this changed: {', '.join(changes)}. Undo the change, or start "
                "again with --overwrite instead of --resume."
            )
        tensors, self._tensors = self._tensors, {}
        return tensors, self._notes["progress"]

    def save_checkpoint(
        self, identity: Mapping[str, Any], tensors: dict[str, Tensor], progress: dict[str, Any]
    ) -> None:
        notes = json.dumps(
            {"identity": identity, "progress": progress, "overwrite": self._overwrite}
        )
        metadata = {"notes": notes, "checksum": _checksum(tensors, notes)}
        with self._saving(self._checkpoint), replacing(self._checkpoint) as file:
            file.write(stored_tensors(tensors, metadata))
            file.flush()
            os.fsync(file.fileno())

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Write the model beside its place, and rename it into that."""
        with self._saving(self.output):
            saving.write_folder(files, self._staging)
            self._check_output()
            saving.move_into_place(self._staging, self.output, self._previous)
            self._checkpoint.unlink(missing_ok=True)

    @contextmanager
    def _saving(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LaminerError(
                f"Cannot write {path}: {error.strerror}. Mend that, then repeat the command with "
                "--resume."
            ) from error


def _checksum(tensors: Mapping[str, Tensor], notes: str) -> str:
    checksum = zlib.crc32(notes.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].contiguous().numpy(force=True).data, checksum)
    return str(checksum)


def digest_documents(documents: Sequence[Document]) -> str:
    """Changes with anything that training reads, and not with a file's name."""
    digest = hashlib.sha256()
    for document in documents:
        entities = [(entity.start, entity.end, entity.label) for entity in document.entities]
        labels = None if document.labels is None else sorted(document.labels)
        digest.update(json.dumps([document.text, entities, document.sentences, labels]).encode())
    return digest.hexdigest()
