"""The table of readers, and the way from a file or folder to documents."""

from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats import files, folders
from laminer.formats.labels import Relabelling
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.formats.problems import NO_TEXT, SKIPPED_FILE

# Each is imported when it is needed, so that the command starts quickly.
_READERS = {
    "brat": "brat:read",
    "conll": "conll:read",
    "conllu": "conllu:read",
    "csv": "tables:read",
    "docbin": "spacy_files:read_doc_bin",
    "germeval": "conll:read",
    "json": "records:read",
    "parquet": "parquet:read",
    "pubmed": "pubmed:read",
    "pubtator": "pubtator:read",
    "spacy-iob": "spacy_files:read_iob",
    "text": "plain:read",
    "webanno": "webanno:read",
}
# Kinds of JSON record. With "json", each record's keys decide.
_SHAPES = ("doccano", "dygie", "huggingface", "jsonl", "label-studio", "prodigy", "spacy")
_ALIASES = {"scierc": "dygie", "hf": "huggingface", "labelstudio": "label-studio", "uner": "conll"}
FORMATS = tuple(sorted([*_READERS, *_SHAPES]))


def stream(
    path: PathLike, format: str | None, encoding: str, options: ReadOptions
) -> Iterator[Document]:
    """Read the documents of a file or folder, one at a time as far as the format allows."""
    if options.documents not in (None, *get_args(DocumentUnit)):
        raise LaminerError(f"documents={options.documents!r}: choose file, paragraph or line.")
    format = format and _ALIASES.get(format, format)
    if format is not None and format not in FORMATS:
        raise LaminerError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    is_folder = path != files.STANDARD_INPUT and Path(path).is_dir()
    relabel = Relabelling(options)
    for member in folders.list_files(path, options.problems) if is_folder else [path]:
        file, declared = files.InputFile(member, encoding), relabel.declared_for(member)
        with options.problems.reading(file.name):
            for document in _read(file, format, options):
                yield relabel(document, declared)
    relabel.announce(files.display_name(path))
    options.problems.announce(*([SKIPPED_FILE, NO_TEXT] if options.for_tagging else []))


def _read(file: files.InputFile, format: str | None, options: ReadOptions) -> Iterator[Document]:
    from laminer.formats import detection

    if file.path != files.STANDARD_INPUT:
        detection.refuse_unreadable(file.path)
    format = format or detection.detect(file, options)
    if format in ("spacy", "huggingface") and files.suffix(file.path) in (".spacy", ".parquet"):
        format = detection.detect(file, options)
    if format in _SHAPES:
        return resolve_name("laminer.formats.records:read")(file, options, format)
    return resolve_name(f"laminer.formats.{_READERS[format]}")(file, options)
