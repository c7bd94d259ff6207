"""What the person has decided, which is on disk before the page hears that it was taken."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from laminer import formats
from laminer.documents import Document
from laminer.errors import LaminerError, file_errors
from laminer.formats.io.outputs import encode, refuse_read_only, replacing
from laminer.formats.pools import text_key

Span = tuple[int, int, str]


def key_of(document: Document) -> str:
    return hashlib.sha256(encode(text_key(document))).hexdigest()[:16]


class Snapshot(BaseModel):
    """What one model found in the held-out texts, whether or not they were labelled by then."""

    n_texts: int  # that it was trained on
    found: dict[str, list[Span]]


class Notes(BaseModel):
    """All that has no place among the labelled texts. It lies in a hidden file beside them."""

    labels: list[str] = []
    skipped: set[str] = set()
    snapshots: list[Snapshot] = []


class Decisions:
    def __init__(self, path: Path) -> None:
        self.path, self._notes_path = path, path.with_name(f".{path.name}.progress")
        self.labelled: dict[str, Document] = {}
        self.notes = Notes()
        self._lines: dict[str, bytes] = {}
        if path.exists():
            self._read()
        else:
            self._write(self._lines)
        self._as_written = self._on_disk()

    @classmethod
    @contextmanager
    def opened(cls, path: Path) -> Iterator[Self]:
        path = path.resolve()
        refuse_read_only(path)
        lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
        with file_errors("write", path):
            try:
                lock.acquire()
            except Timeout:
                raise LaminerError(
                    f"Another `laminer annotate` is writing {path}. Use its page, or stop it."
                ) from None
        try:
            yield cls(path)
        finally:
            lock.release()

    def _read(self) -> None:
        for document in formats.read(self.path, format="jsonl") if self.path.stat().st_size else ():
            if not document.annotated:
                raise LaminerError(
                    f'{document.place} has no "entities", so this is not a file of labelled texts. '
                    "Give -o another name."
                )
            key = key_of(document)
            while key in self.labelled:  # another program wrote this text twice
                key += "+"
            self.labelled[key], self._lines[key] = document, _line(document)
        if self._notes_path.exists():
            try:
                with file_errors("read", self._notes_path):
                    self.notes = Notes.model_validate_json(self._notes_path.read_bytes())
            except ValidationError:
                raise LaminerError(
                    f"{self._notes_path} is damaged. Delete it, which loses only the learning "
                    "curve and the list of skipped texts."
                ) from None

    def put(self, key: str, document: Document | None, *, skipped: bool = False) -> None:
        """Label a text, skip it, or with neither make it undecided again."""
        if document is not None:
            self._replace(self._lines | {key: _line(document)})
            self.labelled[key] = document
        elif key in self.labelled:
            self._replace({other: line for other, line in self._lines.items() if other != key})
            del self.labelled[key]
        if skipped != (key in self.notes.skipped):
            self.update_notes(skipped=self.notes.skipped ^ {key})

    def update_notes(self, **changes: object) -> None:
        notes = self.notes.model_copy(update=changes)
        _write_durably(self._notes_path, notes.model_dump_json().encode())
        self.notes = notes

    def _replace(self, lines: dict[str, bytes]) -> None:
        if self._on_disk() not in (self._as_written, None):
            raise LaminerError(
                f"Another program has changed {self.path}, so this decision was not saved. Start "
                "`laminer annotate` again to continue from the changed file."
            )
        self._write(lines)
        self._lines, self._as_written = lines, self._on_disk()

    def _write(self, lines: dict[str, bytes]) -> None:
        _write_durably(self.path, b"".join(lines.values()))

    def _on_disk(self) -> tuple[int, int] | None:
        status = self.path.stat() if self.path.exists() else None
        return None if status is None else (status.st_mtime_ns, status.st_size)


def _line(document: Document) -> bytes:
    return encode("".join(formats.render([document], "jsonl", "IOB2")))


def _write_durably(path: Path, content: bytes) -> None:
    """The whole file at once, so that no crash can leave half a line."""
    with file_errors("write", path), replacing(path) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
