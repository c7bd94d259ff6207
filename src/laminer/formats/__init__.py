"""Reading and writing documents: one file per format, behind `read` and `write`."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import get_args

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats import columns, conll, files, jsonl, plain
from laminer.formats.options import DocumentUnit, ReadOptions

_READERS = {"conll": conll.read, "jsonl": jsonl.read, "text": plain.read}
_SUFFIXES = {
    **dict.fromkeys([".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes"], "conll"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_OUTPUT_SUFFIXES = _SUFFIXES | {".tsv": "conll"}
_SNIFFED_CHARACTERS = 8000


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    documents: DocumentUnit | None = None,
    scheme: str | None = None,
) -> list[Document]:
    """Read the documents of a file.

    `format` is conll, jsonl or text; by default the name and the content decide. `documents` says
    what one document is in text or columns. `scheme` replaces the detected tag scheme.
    """
    return list(stream(path, format, encoding, ReadOptions(documents, scheme)))


def stream(
    path: PathLike, format: str | None, encoding: str, options: ReadOptions
) -> Iterator[Document]:
    """Read documents one at a time. Only columns need their whole file in memory."""
    if options.documents not in (None, *get_args(DocumentUnit)):
        raise LaminerError(f"documents={options.documents!r}: choose file, paragraph or line.")
    lines = files.read_lines(path, encoding)
    piped = path == files.STANDARD_INPUT
    format = format or _SUFFIXES.get(_suffix(path))
    if format is None:
        # A pipe may stay open, so its first line has to decide.
        head = _head(lines, 1 if piped else _SNIFFED_CHARACTERS)
        format, lines = _sniff(head), chain(head, lines)
    if piped and format == "text" and options.documents is None:
        options = ReadOptions("line")
    yield from _READERS[_known(format)](lines, files.display_name(path), options)


def read_annotated(
    source: PathLike | Iterable[PathLike | Document],
    format: str | None = None,
    encoding: str = "utf-8",
    options: ReadOptions | None = None,
) -> list[Document]:
    """Documents from a path, or a mix of paths and documents. A file must hold annotations."""
    documents = []
    for item in [source] if isinstance(source, str) or not isinstance(source, Iterable) else source:
        if isinstance(item, Document):
            documents.append(item)
            continue
        found = list(stream(item, format, encoding, options or ReadOptions()))
        if not any(document.text.strip() for document in found):
            raise LaminerError(f"{item} is empty. Give a file with annotated text.")
        if not any(document.annotated for document in found):
            raise LaminerError(
                f"{item} holds no annotations. Give columns with a token and its tag on each line "
                '(--format conll), or JSON lines with "text" and "entities" (--format jsonl).'
            )
        documents += found
    return documents


def write(
    documents: Iterable[Document],
    path: PathLike,
    *,
    format: str | None = None,
    scheme: str = "IOB2",
) -> None:
    """Write documents as conll, jsonl or text. By default the name decides, or else jsonl."""
    format = format or _OUTPUT_SUFFIXES.get(_suffix(path), "jsonl")
    files.write_file(render(documents, format, scheme), path)


def render(documents: Iterable[Document], format: str, scheme: str = "IOB2") -> Iterator[str]:
    """The content of a file, one piece per document."""
    if _known(format) == "conll":
        return conll.write(documents, scheme)
    return jsonl.write(documents) if format == "jsonl" else plain.write(documents)


def _known(format: str) -> str:
    if format not in _READERS:
        raise LaminerError(f"There is no format {format!r}. Choose from {', '.join(_READERS)}.")
    return format


def _suffix(path: PathLike) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _head(lines: Iterator[str], characters: int) -> list[str]:
    head = []
    while characters > 0 and (line := next(lines, "")):
        head.append(line)
        characters -= len(line)
    return head


def _sniff(head: list[str]) -> str:
    first = next((line for line in head if not line.isspace()), "")
    if first.lstrip().startswith("{"):
        try:
            json.loads(first)
        except (ValueError, RecursionError):
            pass
        else:
            return "jsonl"
    if first.startswith(columns.DOCUMENT_MARKS) or columns.looks_like_columns(head):
        return "conll"
    return "text"
