"""Writing files so that a failure never damages an existing one."""

import gzip
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain, count
from pathlib import Path
from typing import IO

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats.io.inputs import is_gzip


def encode(text: str) -> bytes:
    """UTF-8. A lone surrogate becomes \\udXXX, which inside a JSON string is that surrogate."""
    return text.encode("utf-8", "backslashreplace")


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """A hidden file that takes the target's name and mode if the block ends without an error.

    It lies beside the target, or in the folder `scratch` on the same file system.
    """
    unfinished = (scratch or target.parent) / f".{uuid.uuid4().hex}.unfinished"
    try:
        with unfinished.open("xb") as stream:
            yield stream
        if target.exists():
            unfinished.chmod(target.stat().st_mode)
        unfinished.replace(target)
    finally:
        with suppress(OSError):
            unfinished.unlink()


def write_file(pieces: Iterable[str], path: PathLike, *, keep_partial: bool = True) -> None:
    """Write text, gzipped if the name ends in .gz.

    If the source of `pieces` fails, those before the fault are kept: under the file's name if it
    is new, and otherwise beside it.
    """
    target = Path(path)
    with file_errors("write", path):
        if target.exists() and not target.is_file():  # a device or a pipe
            with target.open("wb") as device:
                _write_pieces(pieces, device, is_gzip(path))
            return
        with replacing(target := target.resolve()) as stream:
            try:
                _write_pieces(pieces, stream, is_gzip(path))
            except LaminerError as error:
                if not keep_partial or not stream.tell():
                    raise
                stream.close()
                numbered = (Path(f"{target}.partial{n or ''}") for n in count())
                kept = next(name for name in chain([target], numbered) if not name.exists())
                Path(stream.name).replace(kept)
                message = f"{error} The documents before the fault are in {kept}."
                raise LaminerError(message) from error


def _write_pieces(pieces: Iterable[str], stream: IO[bytes], compress: bool) -> None:
    with (
        gzip.GzipFile("", "wb", fileobj=stream, mtime=0) if compress else nullcontext(stream) as to
    ):
        for piece in pieces:
            to.write(encode(piece))
