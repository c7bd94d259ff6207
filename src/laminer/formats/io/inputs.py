"""Reading a file or pipe as lines of text, with each fault named."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import IO, cast

from laminer.documents import MAX_CHARACTERS, too_long
from laminer.errors import LaminerError, PathLike, file_errors

STANDARD_INPUT = "-"
# JSON can spend many characters on one of text, and it also holds tokens and entities.
_MAX_LINE = 5 * MAX_CHARACTERS
_HEAD_CHARACTERS = 8000
# The decoder leaves bytes that it cannot read as these surrogates, so they keep their line.
_UNREADABLE = re.compile("[\udc80-\udcff\0]")
_REFUSED = {
    ".pdf": ("a PDF file", "Extract its text first, for example with pdftotext."),
    **dict.fromkeys([".doc", ".docx", ".odt", ".rtf"], ("a Word file", "Save it as plain text.")),
    **dict.fromkeys([".xls", ".xlsx", ".ods"], ("a spreadsheet", "Save it as CSV.")),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z"], ("an archive", "Unpack it first.")),
}
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf", b"\xd0\xcf\x11\xe0\xa1": ".doc"}


def display_name(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


class InputFile:
    """A file or pipe that is read once, after a look at its first lines."""

    def __init__(self, path: PathLike, encoding: str) -> None:
        self.path, self.encoding, self.name = path, encoding, display_name(path)
        self._head: list[str] = []
        self._rest = read_lines(path, encoding)

    def head(self) -> list[str]:
        # A pipe may stay open, so its first line has to decide.
        missing = 0 if self._head else 1 if self.path == STANDARD_INPUT else _HEAD_CHARACTERS
        while missing > 0 and (line := next(self._rest, "")):
            self._head.append(line)
            if line.strip() not in ("[", "{", "[{") or len(self._head) > 3:  # pretty-printed JSON
                missing -= len(line)
        return self._head

    def first_row(self) -> str:
        """The first line that is neither blank nor a comment."""
        return next((line for line in self.head() if line.strip() and line[0] != "#"), "")

    def lines(self) -> Iterator[str]:
        return chain(self._head, self._rest)

    def text(self) -> str:
        if self.path != STANDARD_INPUT and Path(self.path).is_file():
            with suppress(UnicodeError, LaminerError):
                text = (data := self.bytes()).decode(_codec(self.encoding))
                if b"\0" not in data or "\0" not in text:  # bytes are searched much faster
                    return text
        return "".join(self.lines())  # slower, but it names the line of a fault

    def bytes(self) -> bytes:
        try:
            with file_errors("read", self.name), _open_bytes(self.path) as stream:
                return stream.read()
        except (EOFError, zlib.error):
            raise LaminerError(
                f"{self.name}: the gzip data is cut off or damaged. Copy the file again."
            ) from None


def suffix(path: PathLike) -> str:
    """In lower case, and without any .gz."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def sibling(path: PathLike, wanted: str) -> Path | None:
    """The file of the same name with another suffix, gzipped or not, if there is one."""
    if suffix(path) == wanted:
        return Path(path)
    stem = Path(Path(path).name.removesuffix(".gz")).stem
    endings = (wanted, f"{wanted}.gz", wanted.upper())
    names = (Path(path).parent / f"{stem}{ending}" for ending in endings)
    return next((name for name in names if name.is_file()), None)


def _codec(encoding: str) -> str:
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise LaminerError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    return "utf-8-sig" if codec == "utf-8" else codec


def read_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """The lines of a file, gzipped or not, with their line ends exactly as stored."""
    name, number, codec = display_name(path), 0, _codec(encoding)
    try:
        with file_errors("read", name), _open_bytes(path) as stream:
            text = io.TextIOWrapper(stream, codec, errors="surrogateescape", newline="")
            while line := text.readline(_MAX_LINE):
                if len(line) == _MAX_LINE:
                    raise too_long(f"{name}, line {number + 1}")
                if ("\0" in line or not line.isascii()) and _UNREADABLE.search(line):
                    raise UnicodeError
                number += 1
                yield line
    except UnicodeError:
        raise LaminerError(
            f"{name}, line {number + 1}: this is not {encoding} text. If it is a text file, name "
            "its encoding with --encoding (cp1252, latin-1 and utf-16 are common)."
        ) from None
    except (EOFError, zlib.error):
        raise LaminerError(
            f"{name}: the gzip data is cut off or damaged after line {number}. Copy the file again."
        ) from None


def _open_bytes(path: PathLike) -> IO[bytes]:
    if path == STANDARD_INPUT:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return cast(IO[bytes], gzip.open(path)) if is_gzip(path) else Path(path).open("rb")


def is_gzip(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def refuse_unreadable(path: PathLike) -> None:
    ending = suffix(path)
    if ending not in _REFUSED and Path(path).is_file():
        with file_errors("read", path), Path(path).open("rb") as stream:
            ending = _SIGNATURES.get(stream.read(5), "")
    if ending in _REFUSED:
        what, remedy = _REFUSED[ending]
        raise LaminerError(f"{path} is {what}, which Laminer does not read. {remedy}")
