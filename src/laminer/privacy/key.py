"""The key: which value each stand-in replaces. No message of this file quotes a key's content."""

import hashlib
import hmac
import json
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.privacy.edits import Edit

if sys.platform != "win32":
    import fcntl

_VERSION = 1
MAX_STAND_IN = 300


class Entry(NamedTuple):
    style: str  # numbered, hash or fake
    label: str
    identity: str  # what all spellings of the value have in common
    stand_in: str
    value: str  # the spelling that restoring writes


class Key:
    """Entries are only ever added, so others keep up with a key by reading the new ones."""

    def __init__(self, secret: str | None = None) -> None:
        self._secret = secret or secrets.token_hex(32)
        self.entries: list[Entry] = []
        self._by_identity: dict[tuple[str, str, str], Entry] = {}
        self._by_stand_in: dict[str, Entry] = {}
        # By the digest of an anonymised text: how to undo it, where the entries alone would not
        # give the original. "Mara Voss", "MARA VOSS" and "Ms Voss" have one stand-in.
        self._spellings: dict[str, list[Edit]] = {}
        self.is_changed = False

    def digest(self, text: str) -> str:
        message = text.encode("utf-8", "surrogatepass")
        return hmac.digest(self._secret.encode(), message, hashlib.sha256).hex()[:32]

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self._by_identity[entry[:3]] = self._by_stand_in[entry.stand_in.lower()] = entry
        self.is_changed = True

    def entry_for(self, style: str, label: str, identity: str) -> Entry | None:
        return self._by_identity.get((style, label, identity))

    def entry_behind(self, stand_in: str) -> Entry | None:
        return self._by_stand_in.get(stand_in.lower())

    def set_spellings(self, anonymized: str, undo: list[Edit] | None) -> None:
        if undo is not None:
            self._spellings[self.digest(anonymized)] = undo
            self.is_changed = True
        elif self._spellings and self._spellings.pop(self.digest(anonymized), None) is not None:
            self.is_changed = True

    def spellings(self, anonymized: str) -> list[Edit] | None:
        return self._spellings.get(self.digest(anonymized)) if self._spellings else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "laminer_key": _VERSION,
            "secret": self._secret,
            "entries": [entry._asdict() for entry in self.entries],
            "spellings": self._spellings,
        }

    @classmethod
    def from_dict(cls, stored: Any, name: str) -> Self:
        version = stored.get("laminer_key") if isinstance(stored, dict) else None
        if type(version) is not int:
            raise LaminerError(f"{name} is not a Laminer key. Give the one that anonymize made.")
        if version > _VERSION:
            raise LaminerError(f"{name} is from a newer Laminer. Upgrade to read it.")
        try:
            key = cls(bytes.fromhex(stored["secret"]).hex())
            for fields in stored["entries"]:
                entry = Entry(**fields)
                if {*map(type, entry)} != {str} or not 0 < len(entry.stand_in) <= MAX_STAND_IN:
                    raise ValueError
                key.add(entry)
            key._spellings = {d: _checked(undo) for d, undo in stored["spellings"].items()}
        except (KeyError, TypeError, ValueError, AttributeError):
            raise LaminerError(f"{name} is damaged. Use an undamaged copy of the key.") from None
        key.is_changed = False
        return key


def _checked(undo: Any) -> list[Edit]:
    edits, position = [Edit(*edit) for edit in undo], 0
    for edit in edits:
        if tuple(map(type, edit)) != (int, int, str) or not position <= edit.start <= edit.end:
            raise ValueError
        position = edit.end
    return edits


class KeyFile:
    """A key on disk, which several processes may extend."""

    def __init__(self, path: PathLike) -> None:
        self._name, self._path = str(path), Path(path).resolve()
        self._key, self._state = Key(), self._NO_FILE

    _NO_FILE = (0, 0, 0)

    def read(self) -> Key:
        """The same object until somebody else writes the file. An empty file is a new key."""
        with file_errors("read", self._name):
            if (state := self._current_state()) not in (self._state, self._NO_FILE):
                try:
                    stored = json.loads(self._path.read_bytes())
                except (ValueError, RecursionError):
                    stored = None
                self._key, self._state = Key.from_dict(stored, self._name), state
        return self._key

    @contextmanager
    def updating(self) -> Iterator[Key]:
        """Other processes wait meanwhile, or two could give one number to different people."""
        with ExitStack() as stack:
            with file_errors("write", self._name):
                if self._path.exists() and not self._path.is_file():
                    raise LaminerError(f"The key {self._name} must be a file. Choose another name.")
                if sys.platform != "win32":  # the folder, as the file itself is replaced
                    stack.callback(os.close, folder := os.open(self._path.parent, os.O_RDONLY))
                    with suppress(OSError):  # some network file systems have no locks
                        fcntl.flock(folder, fcntl.LOCK_EX)
            yield (key := self.read())
            with file_errors("write", self._name):
                if key.is_changed or self._current_state() == self._NO_FILE:
                    write_privately(self._path, json.dumps(key.to_dict()).encode() + b"\n")
                    key.is_changed, self._state = False, self._current_state()

    def _current_state(self) -> tuple[int, int, int]:
        if not self._path.exists() or not (status := self._path.stat()).st_size:
            return self._NO_FILE
        return status.st_ino, status.st_mtime_ns, status.st_size


def write_privately(path: Path, content: bytes) -> None:
    """All at once or not at all, and at no moment readable by anyone but the owner."""
    descriptor, unfinished = tempfile.mkstemp(".unfinished", ".", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(unfinished).replace(path)
    finally:
        Path(unfinished).unlink(missing_ok=True)
