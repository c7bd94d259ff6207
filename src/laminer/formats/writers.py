"""The table of writers, with what each format can hold."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats import files
from laminer.formats.options import WriteOptions

logger = logging.getLogger(__name__)


class Writer(NamedTuple):
    function: str  # imported when it is needed: (documents, options) -> pieces of text
    suffixes: tuple[str, ...]  # the names that choose it; a mirrored file gets the first
    lacks: tuple[str, ...] = ()  # of _PARTS, where a user might expect them
    several_files: bool = False  # then the function also takes a stem, and gives (name, text)
    opening: str = ""  # of a file, and not of standard output


_PARTIAL = "which labels were annotated"
_PARTS: dict[str, Callable[[Document], bool]] = {
    "ids": lambda d: d.id is not None and not (d.source and str(d.id).startswith(d.source.path)),
    "other keys": lambda d: bool(d.meta),
    "scores": lambda d: any(entity.score is not None for entity in d.entities),
    "given tokens": lambda d: d.sentences is not None,
    "white space": lambda d: d.sentences is None,
    "entities": lambda d: bool(d.entities),
    "the text around entities": lambda d: True,
    _PARTIAL: lambda d: d.labels is not None,
}
_STANDOFF = ("other keys", "scores", "given tokens", _PARTIAL)

WRITERS = {
    "jsonl": Writer("laminer.formats.jsonl:write", (".jsonl", ".ndjson", ".json")),
    "conll": Writer(
        "laminer.formats.conll:write",
        (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes", ".tsv"),
        ("ids", "other keys", "scores", "white space", _PARTIAL),
    ),
    "brat": Writer("laminer.formats.brat:files", (".ann",), _STANDOFF, several_files=True),
    "pubtator": Writer("laminer.formats.pubtator:write", (".pubtator",), _STANDOFF),
    "label-studio": Writer(
        "laminer.formats.label_studio:write", (".json",), ("given tokens", _PARTIAL)
    ),
    # Without the byte-order mark, Excel reads the file in a legacy encoding.
    "csv": Writer(
        "laminer.formats.entity_table:write",
        (".csv",),
        ("other keys", "the text around entities"),
        opening="\ufeff",
    ),
    "html": Writer("laminer.reports.pages:write_documents", (".html", ".htm")),
    "redacted": Writer("laminer.formats.redacted:write", (".txt",)),
    "text": Writer("laminer.formats.plain:write", (".txt",), ("ids", "other keys", "entities")),
}


def writer_named(format: str) -> Writer:
    if format not in WRITERS:
        raise LaminerError(
            f"There is no format {format!r} to write. Choose from {', '.join(WRITERS)}."
        )
    return WRITERS[format]


def format_for(path: PathLike) -> str:
    """A .txt file might be meant as any of several formats, so that name decides nothing."""
    suffix = files.suffix(path)
    named = (name for name, writer in WRITERS.items() if suffix in writer.suffixes)
    return "jsonl" if suffix == ".txt" else next(named, "jsonl")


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
        if (suffix := files.suffix(path)) and suffix not in WRITERS[format].suffixes:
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
    function, documents = resolve_name(writer.function), _counted(documents, writer, options)
    if not writer.several_files:
        pieces = chain([writer.opening], function(documents, options))
        files.write_file(pieces, path, keep_partial=keep_partial)
        return
    folder, stem = (path.parent, path.stem) if path.suffix in writer.suffixes else (path, None)
    named = function(documents, options, stem)
    if not keep_partial:  # the file that was asked for comes last, and shows that all are there
        named = sorted(named, key=lambda item: item[0] == path.name)
    with file_errors("write", folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name, content in named:
        files.write_file([content], folder / name)


def render(documents: Iterable[Document], format: str, scheme: str = "IOB2") -> Iterator[str]:
    """The content of a file, about one piece per document."""
    writer, options = writer_named(format), WriteOptions(scheme)
    if writer.several_files:
        raise LaminerError(f"The {format} format is a folder of files. Name one with -o.")

    def pieces() -> Iterator[str]:
        yield from resolve_name(writer.function)(_counted(documents, writer, options), options)
        announce_losses(format, options)

    return pieces()


def _counted(
    documents: Iterable[Document], writer: Writer, options: WriteOptions
) -> Iterator[Document]:
    for document in documents:
        options.losses.update(part for part in writer.lacks if _PARTS[part](document))
        yield document


def announce_losses(format: str, options: WriteOptions) -> None:
    """A warning for what changes the annotations' meaning, and one notice for the rest."""
    lost = +options.losses
    usual = [
        f"{part} in {lost.pop(part):,} document(s)"
        for part in _PARTS
        if part in lost and part != _PARTIAL
    ]
    if usual:
        logger.info(f"The {format} format does not keep {', '.join(usual)}.")
    for cause, count in lost.items():
        logger.warning(
            f"The {format} format cannot hold {cause} ({count:,}). JSON lines would keep all."
        )
