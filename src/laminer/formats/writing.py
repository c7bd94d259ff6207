"""The way from documents to a file, with an account of what its format cannot hold."""

import io
import logging
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats.format import Format
from laminer.formats.io import inputs
from laminer.formats.io.folders import make_folder
from laminer.formats.io.outputs import encode, refuse_read_only, write_file
from laminer.formats.losses import PARTIAL, PARTS
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.records.memory import stream_documents
from laminer.formats.registry import format_for, writer_named

logger = logging.getLogger(__name__)


def write(
    documents: Iterable[Document],
    path: PathLike | IO[str] | IO[bytes],
    *,
    format: str | None = None,
    scheme: str = "IOB2",
) -> None:
    """Write documents as jsonl, conll, brat, pubtator, label-studio, csv, or another format.

    The others are mentions, html, redacted and text.
    `path` names a file, or is an open one such as `io.StringIO`. By default the name decides the
    format, or else it is jsonl. What the format cannot hold is counted and logged.
    """
    documents = stream_documents(documents, ReadOptions())
    if not isinstance(path, str | os.PathLike):
        _write_stream(render(documents, format or "jsonl", scheme), path)
        return
    if not format:
        format = format_for(path)
        if (suffix := inputs.suffix(path)) and suffix not in writer_named(format).output_suffixes:
            logger.warning(
                f"{path} gets JSON lines, as {suffix} names no one format that Laminer writes. "
                "Name it .jsonl, or choose a format with --to."
            )
    options = WriteOptions(scheme)
    write_counting(documents, Path(path), format, options)
    announce_losses(format, options)


def _write_stream(pieces: Iterable[str], stream: IO[Any]) -> None:
    if not hasattr(stream, "write"):
        raise LaminerError(f"Give a path or an open file to write to, not {stream!r:.40}.")
    binary = isinstance(stream, io.RawIOBase | io.BufferedIOBase)
    binary = binary or "b" in str(getattr(stream, "mode", ""))
    for piece in map(encode, pieces):
        stream.write(piece if binary else piece.decode())


def write_counting(
    documents: Iterable[Document],
    path: Path,
    format: str,
    options: WriteOptions,
    *,
    keep_partial: bool = True,
) -> None:
    writer = writer_named(format)
    documents = _counted(documents, writer, options)
    if not writer.write_files:
        assert writer.write
        pieces = chain([writer.opening], writer.write(documents, options))
        write_file(pieces, path, keep_partial=keep_partial)
        return
    folder, stem = (path.parent, path.stem) if path.suffix in writer.suffixes else (path, None)
    named = writer.write_files(documents, options, stem)
    if not keep_partial:  # the file that was asked for comes last, and shows that all are there
        named = sorted(named, key=lambda item: item[0] == path.name)
    refuse_read_only(folder)
    make_folder(folder)
    for name, content in named:
        write_file([content], folder / name)


def render(documents: Iterable[Document], format: str, scheme: str = "IOB2") -> Iterator[str]:
    """The content of a file, about one piece per document."""
    writer, options = writer_named(format), WriteOptions(scheme)
    if (write := writer.write) is None:
        raise LaminerError(f"The {format} format is a folder of files. Name one with -o.")

    def pieces() -> Iterator[str]:
        yield from write(_counted(documents, writer, options), options)
        announce_losses(format, options)

    return pieces()


def _counted(
    documents: Iterable[Document], writer: Format, options: WriteOptions
) -> Iterator[Document]:
    for document in documents:
        options.losses.update(part for part in writer.lacks if PARTS[part](document))
        yield document


def announce_losses(format: str, options: WriteOptions) -> None:
    """A warning for what changes the annotations' meaning, and one notice for the rest."""
    lost = +options.losses
    usual = [
        f"{part} in {lost.pop(part):,} document(s)"
        for part in PARTS
        if part in lost and part != PARTIAL
    ]
    if usual:
        logger.info(f"The {format} format does not keep {', '.join(usual)}.")
    for cause, count in lost.items():
        logger.warning(
            f"The {format} format cannot hold {cause} ({count:,}). JSON lines would keep all."
        )
