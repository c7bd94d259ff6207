"""The way from documents to a file, with an account of what its format cannot hold."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats.format import Format
from laminer.formats.io import inputs
from laminer.formats.io.outputs import write_file
from laminer.formats.losses import PARTIAL, PARTS
from laminer.formats.options import WriteOptions
from laminer.formats.registry import format_for, writer_named

logger = logging.getLogger(__name__)


def write(
    documents: Iterable[Document],
    path: PathLike,
    *,
    format: str | None = None,
    scheme: str = "IOB2",
) -> None:
    """Write documents as jsonl, conll, brat, pubtator, label-studio, csv, html, redacted or text.

    By default the name decides, or else jsonl. What the format cannot hold is counted and logged.
    """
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
    with file_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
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
