"""The way from a file or folder to documents."""

import gc
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from itertools import groupby
from pathlib import Path
from typing import Any, ParamSpec, TypeGuard, TypeVar

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats import annotators, registry, signs
from laminer.formats.format import Format
from laminer.formats.io import folders, inputs
from laminer.formats.labels import Relabelling, check_declared_paths
from laminer.formats.options import Declared, DocumentUnit, ReadOptions
from laminer.formats.problems import NO_TEXT, PERHAPS_EMPTY, SKIPPED_FILE
from laminer.formats.records.memory import as_documents, each_item
from laminer.formats.records.tools import doccano

P = ParamSpec("P")
T = TypeVar("T")

_BINARY = (".spacy", ".parquet")
_VERBATIM = ("text", "brat", "docbin", "parquet")  # in which a Markdown fence is content


def read(
    path: PathLike,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    documents: DocumentUnit | None = None,
    scheme: str | None = None,
    column: str | None = None,
    layer: str | None = None,
    tag_names: Sequence[str] | None = None,
    annotator: str | int | None = None,
    skip_empty: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: Collection[str] = (),
    annotates: Declared | None = None,
) -> list[Document]:
    """Read the documents of a file or folder. Its name and content decide the `format`.

    `documents` says what one document is in text or columns, and `scheme` replaces the detected
    tag scheme. `column` and `layer` name where the text and the entities are, `tag_names` what
    integer tags stand for, and `annotator` whose work to take. With `skip_empty`, a text without
    entities is not annotated. Labels can be renamed or dropped, and `annotates` lists the only
    ones that were looked for.
    """
    if not is_path(path):
        raise LaminerError(f"Give the path of a file or folder to read, not {path!r:.40}.")
    options = ReadOptions(
        format=format,
        encoding=encoding,
        documents=documents,
        scheme=scheme,
        column=column,
        layer=layer,
        tag_names=tag_names,
        annotator=annotator,
        skip_empty=skip_empty,
        rename=rename,
        drop=drop,
        annotates=annotates,
    )
    check_declared_paths(options, [path])
    return read_whole(path, options)


def without_collection(function: Callable[P, T]) -> Callable[P, T]:
    """Documents hold no cycles, and looking for some among them takes a third of the time."""

    @wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return function(*args, **kwargs)
        finally:
            if collecting:
                gc.enable()

    return run


@without_collection
def read_whole(path: PathLike, options: ReadOptions) -> list[Document]:
    return list(stream(path, options))


def read_annotated(
    source: PathLike | Iterable[Any], options: ReadOptions | None = None
) -> list[Document]:
    """Documents from a path, or a mix of paths and documents. A file must hold annotations."""
    options = options or ReadOptions()
    documents, relabel = [], Relabelling(options)
    for are_paths, group in groupby(as_items(source), is_path):
        if are_paths:
            documents += [document for path in group for document in _annotated(path, options)]
            continue
        for document in as_documents(group, options):
            path = document.source.path if document.source else None
            documents.append(relabel(document, relabel.declared_for(path)))
    relabel.announce("The documents")
    return documents


def _annotated(path: PathLike, options: ReadOptions) -> list[Document]:
    found = read_whole(path, options)
    if not any(document.text.strip() for document in found):
        raise LaminerError(f"{path} is empty. Give a file with annotated text.")
    if not any(document.annotated for document in found):
        raise LaminerError(
            f"{path} holds no annotations. Give an annotation tool's export, columns with a "
            'token and its tag on each line (--format conll), or JSON lines with "text" and '
            '"entities" (--format jsonl).'
        )
    return found


def as_items(source: PathLike | Iterable[T]) -> list[PathLike | T]:
    return list(each_item(source))


def is_path(item: object) -> TypeGuard[PathLike]:
    return isinstance(item, str | os.PathLike)


def stream(path: PathLike, options: ReadOptions) -> Iterator[Document]:
    """Read the documents of a file or folder, one at a time as far as the format allows."""
    format = registry.reader_named(options.format) if options.format else None
    relabel = Relabelling(options)
    is_folder = path != inputs.STANDARD_INPUT and os.path.isdir(path)  # noqa: PTH112 (never raises)
    paths: Sequence[PathLike] = folders.list_files(path, options.problems) if is_folder else [path]
    annotated, entities = set[bool](), False
    for members in annotators.group_member_files(paths, options):
        declared = relabel.declared_for(members[0])
        with options.problems.reading(inputs.display_name(members[0])):
            for document in _read_group(members, format, options):
                annotated.add(document.annotated)
                entities = entities or bool(document.entities)
                yield relabel(document, declared)
    if options.layer and annotated and not (entities or options.for_tagging):
        with options.problems.reading(inputs.display_name(path)):
            _check_empty_layer(path, paths, any(annotated), options)
    relabel.announce(inputs.display_name(path))
    options.problems.announce(*([SKIPPED_FILE, NO_TEXT] if options.for_tagging else []))


def _check_empty_layer(
    path: PathLike, files: Sequence[PathLike], annotated: bool, options: ReadOptions
) -> None:
    """A layer may be empty, but then the files still mention its name."""
    layer = (options.layer or "").lower().replace(",", ".").partition(".")[0]

    def mentions_it(file: PathLike) -> bool:
        if inputs.suffix(file) in _BINARY or not inputs.is_file(file):
            return True
        return any(layer in line.lower() for line in inputs.read_lines(file, options.encoding))

    if not (annotated and (layer.isdecimal() or any(map(mentions_it, files)))):
        raise LaminerError(
            f"{inputs.display_name(path)} has no entities under --layer {options.layer}. Check "
            "its spelling, or leave the option out to see what Laminer finds."
        )


def _read_group(
    paths: Sequence[PathLike], format: Format | None, options: ReadOptions
) -> Iterable[Document]:
    if len(paths) == 1:
        return _read(inputs.InputFile(paths[0], options.encoding), format, options)
    # Whether a text without spans deserves a warning shows only when the files are compared.
    each = replace(options, annotator=None, problems=options.problems.without(PERHAPS_EMPTY))
    by_member = {
        Path(path).stem: _read_group([path], format, replace(each, skip_empty=False))
        for path in paths
    }
    return doccano.of_members(by_member, options)


def _read(
    file: inputs.InputFile, format: Format | None, options: ReadOptions
) -> Iterable[Document]:
    if file.path != inputs.STANDARD_INPUT:
        inputs.refuse_unreadable(file.path)
    # These two tools each have a JSON format and a binary one.
    binary = inputs.suffix(file.path) in _BINARY
    detected = format is None or (binary and format.name in ("spacy", "huggingface"))
    may_be_fenced = not binary and inputs.suffix(file.path) != ".md"
    if (
        may_be_fenced
        and (format is None or format.name not in _VERBATIM)
        and (inner := file.unfenced())
    ):
        is_data = format or registry.detect(inner, options).name not in _VERBATIM
        file = inner if is_data else file
    if format is None or detected:
        format = registry.detect(file, options)
        if format.name == "text" and not options.for_tagging:
            signs.check_text(file)
    assert format.read
    return format.read(file, options)
