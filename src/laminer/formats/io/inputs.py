"""Reading a file or pipe as lines of text, with each fault named."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

from laminer.documents import MAX_CHARACTERS
from laminer.errors import LaminerError, PathLike, file_errors

Watch = Callable[[Iterator[bytes]], Iterator[bytes]]

STANDARD_INPUT = "-"
# JSON can spend many characters on one of text, and it also holds tokens and entities.
_MAX_LINE = 5 * MAX_CHARACTERS
_HEAD_CHARACTERS = 8000
_HEAD_LINE = 1_000_000  # as much of a line as detection looks at
_MAX_BLANK_LINES = 1_000_000  # in a row
# A small gzip file can unpack to more than memory holds. This binds formats that are read whole.
MAX_UNPACKED_BYTES = 300_000_000
_CHUNK_BYTES = 1_000_000
_FENCE = re.compile(r"```[\w-]*\s*")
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
        self.is_regular = path != STANDARD_INPUT and is_file(path)
        self._head: list[str] = []
        self._rest = read_lines(path, encoding)
        self._unfenced = False

    def head(self) -> list[str]:
        """The first lines with their line ends, about 8,000 characters, to tell the format by.

        Looking does not use them up: `lines` and `text` still start at the beginning. Standard
        input may stay open, so of it this gives only the first line.
        """
        missing = 0 if self._head else 1 if self.path == STANDARD_INPUT else _HEAD_CHARACTERS
        while missing > 0 and (line := next(self._rest, "")):
            self._head.append(line)
            if line.strip() not in ("[", "{", "[{") or len(self._head) > 3:  # pretty-printed JSON
                missing -= len(line)
        if self._head and len(self._head[-1]) > _HEAD_LINE:  # only the last can be that long
            return [*self._head[:-1], self._head[-1][:_HEAD_LINE]]
        return self._head

    def opening(self) -> str:
        """The first characters that are not white space, with plain line ends."""
        return with_plain_line_ends("".join(self.head()).lstrip()[:_HEAD_CHARACTERS])

    def first_row(self) -> str:
        """The first line that is neither blank nor a comment."""
        return next((line for line in self.head() if line.strip() and line[0] != "#"), "")

    def unfenced(self) -> "InputFile | None":
        """For data that was copied from Markdown: the file with blank lines for its fences."""
        if not (self.is_regular and _FENCE.fullmatch(self.opening().partition("\n")[0])):
            return None
        inner = InputFile(self.path, self.encoding)
        inner._rest, inner._unfenced = _without_fences(inner._rest), True
        return inner

    def lines(self) -> Iterator[str]:
        return chain(self._head, self._rest)

    def text(self, watch: Watch = iter) -> str:
        """`watch` sees the content pass in chunks, and may refuse it before all is in memory."""
        if self.is_regular:
            with suppress(UnicodeError):
                text = (data := self.bytes(watch)).decode(_codec(self.encoding))
                if not self._unfenced and (b"\0" not in data or "\0" not in text):
                    return text
        # This is slower, but it names the line of a fault.
        batches = iter(partial(_batch, self.lines()), b"")
        return b"".join(watch(batches)).decode("utf-8", "surrogatepass")

    def bytes(self, watch: Watch = iter) -> bytes:
        content = io.BytesIO()
        try:
            with file_errors("read", self.name), _open_bytes(self.path) as stream:
                for chunk in watch(iter(partial(stream.read, _CHUNK_BYTES), b"")):
                    content.write(chunk)
                    if content.tell() > MAX_UNPACKED_BYTES and is_gzip(self.path):
                        raise LaminerError(
                            f"{self.name} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, and "
                            "its format is read whole. Split it, or unpack it first."
                        )
        except (EOFError, zlib.error):
            raise LaminerError(
                f"{self.name}: the gzip data is cut off or damaged. Copy the file again."
            ) from None
        return content.getvalue()


def _batch(lines: Iterator[str]) -> bytes:
    return "".join(islice(lines, 1000)).encode("utf-8", "surrogatepass")


def _without_fences(lines: Iterator[str]) -> Iterator[str]:
    """Only the first and the last line are fences: one between them may be part of a text."""
    held: list[str] = []
    opened = False
    for line in lines:
        if line.isspace() and held:
            held.append(line)
        elif line.isspace():
            yield line
        elif not opened:
            opened = True
            yield "\n"
        else:
            yield from held
            held = [line] if _FENCE.fullmatch(line) else []
            yield from () if held else [line]


def with_plain_line_ends(text: str) -> str:
    """For formats whose offsets do not count the file's own characters."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_file(path: PathLike) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib raises for a name that is too long)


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
    return next((name for name in names if is_file(name)), None)


def _codec(encoding: str) -> str:
    try:
        codec = codecs.lookup(encoding).name
    except LookupError:
        raise LaminerError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    return "utf-8-sig" if codec == "utf-8" else codec


def read_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """The lines of a file, gzipped or not, with their line ends exactly as stored."""
    name, number, codec = display_name(path), 0, _codec(encoding)
    blank_lines = blank_characters = 0
    try:
        with file_errors("read", name), _open_bytes(path) as stream:
            text = io.TextIOWrapper(stream, codec, errors="surrogateescape", newline="")
            while line := text.readline(_MAX_LINE):
                if len(line) == _MAX_LINE:
                    raise LaminerError(
                        f"{name}, line {number + 1}: a line may have at most {_MAX_LINE:,} "
                        "characters. Split it; for JSON, write one record on each line."
                    )
                if not line.isspace():
                    blank_lines = blank_characters = 0
                elif (blank_lines := blank_lines + 1) > _MAX_BLANK_LINES or (
                    blank_characters := blank_characters + len(line)
                ) > MAX_CHARACTERS:
                    raise LaminerError(
                        f"{name}, line {number + 2 - blank_lines}: white space may run for at most "
                        f"{_MAX_BLANK_LINES:,} lines or {MAX_CHARACTERS:,} characters. Remove it."
                    )
                if ("\0" in line or not line.isascii()) and _UNREADABLE.search(line):
                    raise UnicodeError
                number += 1
                yield line
    except UnicodeError:
        if (marked := _marked_encoding(path)) and marked != codec:
            raise LaminerError(
                f"{name}, line {number + 1}: this is not {encoding} text, but begins with the "
                f"byte-order mark of {marked.upper()}. Add --encoding {marked}."
            ) from None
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


def starts_with_mark(path: PathLike) -> bool:
    """Whether a file has a byte-order mark, which reading leaves out."""
    with file_errors("read", path), _open_bytes(path) as stream:
        return stream.read(3).startswith((codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE))


def _marked_encoding(path: PathLike) -> str | None:
    if path == STANDARD_INPUT or not is_file(path):
        return None
    with file_errors("read", path), _open_bytes(path) as stream:
        start = stream.read(4)
    if start in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return "utf-32"
    return "utf-16" if start.startswith((codecs.BOM_LE, codecs.BOM_BE)) else None


def is_gzip(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def refuse_unreadable(path: PathLike) -> None:
    ending = suffix(path)
    if ending not in _REFUSED and is_file(path):
        with file_errors("read", path), Path(path).open("rb") as stream:
            ending = _SIGNATURES.get(stream.read(5), "")
    if ending in _REFUSED:
        what, remedy = _REFUSED[ending]
        raise LaminerError(f"{path} is {what}, which Laminer does not read. {remedy}")
