"""The working folder beside a model's place: its lock, its checkpoint and the unfinished model."""

import hashlib
import json
import logging
import shutil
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
        self._notes: dict[str, Any] = {}
        self.staging = self._folder / "model"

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
            shutil.rmtree(self.staging, ignore_errors=True)
            lock.release()
            if not self._checkpoint.exists():
                with suppress(OSError):
                    Path(lock.lock_file).unlink(missing_ok=True)
                    self._folder.rmdir()

    def _check_place(self) -> None:
        if self._checkpoint.exists() and self._resume:
            try:
                with safe_open(self._checkpoint, "pt") as stored:
                    self._notes = json.loads(stored.metadata()["notes"])
            except (SafetensorError, ValueError, KeyError, TypeError):
                raise LaminerError(
                    f"{self._checkpoint} is damaged. Start again with --overwrite, not --resume."
                ) from None
            self._overwrite |= self._notes["overwrite"]
        elif self._checkpoint.exists() and not self._overwrite:
            raise LaminerError(
                f"An interrupted run into {self._name} is waiting in {self._folder}. "
                "Add --resume to go on with it, or --overwrite to start again."
            )
        self._check_output()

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
        return safetensors.torch.load(self._checkpoint.read_bytes()), self._notes["progress"]

    def save_checkpoint(
        self, identity: Mapping[str, Any], tensors: dict[str, Tensor], progress: dict[str, Any]
    ) -> None:
        notes = {"identity": identity, "progress": progress, "overwrite": self._overwrite}
        partial = self._checkpoint.with_suffix(".partial")
        with self._saving(partial):
            saving.write_durably(partial, stored_tensors(tensors, {"notes": json.dumps(notes)}))
            partial.replace(self._checkpoint)

    def stage(self, files: Mapping[str, bytes]) -> None:
        with self._saving(self.staging):
            saving.write_folder(files, self.staging)

    def publish(self) -> None:
        """Rename the staged model into place."""
        with self._saving(self.output):
            self._check_output()
            saving.move_into_place(self.staging, self.output, self._previous)
            self._checkpoint.unlink(missing_ok=True)

    @contextmanager
    def _saving(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._checkpoint.with_suffix(".partial").unlink(missing_ok=True)
            raise LaminerError(
                f"Cannot write {path}: {error.strerror}. Mend that, then repeat the command with "
                "--resume."
            ) from error


def stored_tensors(tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None) -> bytes:
    """On a GPU an LSTM's weights share one block of memory, which safetensors would refuse."""
    return safetensors.torch.save({k: t.cpu() for k, t in tensors.items()}, notes)


def digest_documents(documents: Sequence[Document]) -> str:
    """Changes with anything that training reads, and not with a file's name."""
    digest = hashlib.sha256()
    for document in documents:
        entities = [(entity.start, entity.end, entity.label) for entity in document.entities]
        labels = None if document.labels is None else sorted(document.labels)
        digest.update(json.dumps([document.text, entities, document.sentences, labels]).encode())
    return digest.hexdigest()
