"""Writing files so that a failure never damages an existing one."""

import errno
import gzip
import hashlib
import logging
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import IO

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats.io.inputs import is_gzip

if sys.platform != "win32":
    import fcntl

logger = logging.getLogger(__name__)

_NAME_BYTES = 240  # with room for ".partial" and a number, in the 255 that file systems allow


def encode(text: str) -> bytes:
    """UTF-8. A lone surrogate becomes \\udXXX, which inside a JSON string is that surrogate."""
    return text.encode("utf-8", "backslashreplace")


def refuse_read_only(path: Path) -> None:
    """Renaming would replace a read-only file, as it needs no permission on the file itself."""
    with file_errors("write", path):
        if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise LaminerError(
                f"Cannot write {path}: it is read-only. Allow writing, or choose another name."
            )


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """A hidden file that takes the target's name and mode if the block ends without an error.

    It lies beside the target, or in the folder `scratch` on the same file system. The caller
    reports failures of the file system.
    """
    with ExitStack() as stack:
        stream = _hidden_file(scratch or target.parent, target, stack)
        unfinished = Path(stream.name)
        try:
            yield stream
            stream.close()
            if target.exists():
                unfinished.chmod(target.stat().st_mode)
            unfinished.replace(target)
        except BaseException:
            with suppress(OSError):
                stream.close()
            with suppress(OSError):
                unfinished.unlink()
            raise


def _hidden_file(folder: Path, target: Path, stack: ExitStack) -> IO[bytes]:
    """Its name follows from the target's, so that a rerun clears what a killed process left.

    A lock that lasts as long as `stack` tells a living writer's file from an abandoned one.
    Windows needs none, as it does not delete an open file.
    """

    def lock(stream: IO[bytes], until: ExitStack) -> None:
        if sys.platform != "win32":
            until.callback(os.close, descriptor := os.dup(stream.fileno()))
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(stream.fileno()), usual.stat()):
            raise FileExistsError

    usual = folder / f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:32]}.unfinished"
    with suppress(OSError), ExitStack() as briefly:
        with usual.open("rb") as abandoned:
            lock(abandoned, briefly)
        usual.unlink()
    with suppress(FileExistsError, FileNotFoundError, BlockingIOError):
        stream = stack.enter_context(usual.open("xb"))
        try:
            lock(stream, stack)
        except OSError as error:  # on a file system without locks, the file is still ours
            if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise
        return stream
    return (folder / f".{uuid.uuid4().hex}.unfinished").open("xb")


def write_file(pieces: Iterable[str], path: PathLike, *, keep_partial: bool = True) -> None:
    """Write text, gzipped if the name ends in .gz.

    If the source of `pieces` meets bad input or is interrupted, the pieces before that are kept:
    under the file's name if it is new, and otherwise beside it.
    """
    target = Path(path)
    refuse_read_only(target)
    stream: IO[bytes]
    with ExitStack() as stack:
        with file_errors("write", path):
            if target.exists() and not target.is_file():  # a device or a pipe
                stream, keep_partial = stack.enter_context(target.open("wb")), False
            else:
                stream = stack.enter_context(replacing(target := target.resolve()))
        try:
            _write_pieces(pieces, stream, path)
        except (LaminerError, KeyboardInterrupt, SystemExit) as error:
            if not keep_partial or not (kept := _kept(stream, target)):
                raise
            if isinstance(error, LaminerError):
                message = f"{error} The documents before the fault are in {kept}."
                raise LaminerError(message) from error
            logger.warning(f"Interrupted. The finished documents are in {kept}.")
            raise
        with file_errors("write", path):
            stack.close()


def _write_pieces(pieces: Iterable[str], stream: IO[bytes], path: PathLike) -> None:
    """Only the writing is guarded: an OSError from the source of `pieces` is its owner's."""
    packed = gzip.GzipFile("", "wb", fileobj=stream, mtime=0) if is_gzip(path) else None
    try:
        for piece in pieces:
            try:
                (packed or stream).write(encode(piece))
            except OSError:
                with file_errors("write", path):
                    raise
    finally:
        with file_errors("write", path):
            if packed:
                packed.close()


def _kept(stream: IO[bytes], target: Path) -> Path | None:
    """Give an unfinished file a name of its own, if it has content and that is possible."""
    stem = os.fsdecode(os.fsencode(target.name)[:_NAME_BYTES])
    numbered = (target.with_name(f"{stem}.partial{n or ''}") for n in count())
    with suppress(OSError):
        if stream.tell():
            stream.close()
            kept = next(name for name in chain([target], numbered) if not name.exists())
            return Path(stream.name).replace(kept)
    return None
