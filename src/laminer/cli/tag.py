"""laminer tag"""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli import options
from laminer.cli.streams import as_they_arrive, check_files, write_standard_output
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats import mirror
from laminer.formats.files import STANDARD_INPUT
from laminer.formats.options import ReadOptions
from laminer.tagging.folder import DEFAULT_MODEL
from laminer.tagging.runtime import load


def tag(
    paths: Annotated[
        list[str] | None, Argument(help="Files or folders to tag. By default standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to tag; may be repeated.")] = None,
    model: Annotated[str, Option(help="A model folder, or the bundled english.")] = DEFAULT_MODEL,
    to: options.To = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, or a folder that mirrors the input.")
    ] = None,
    scheme: options.SchemeToWrite = "IOB2",
    documents: options.Documents = None,
    labels: Annotated[str | None, Option(help="Keep only these labels: A,B")] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Keep only entities with at least this probability.")
    ] = 0,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    device: options.Device = "cpu",
    column: options.Column = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Do again the files that an output folder has.")
    ] = False,
) -> None:
    """Find the entities in text. On a terminal they are highlighted."""
    paths = paths or ([] if text else [STANDARD_INPUT])
    check_files(paths, output, to, advice=" To tag a text itself, use --text.")
    tagger = load(model, threads=threads, device=device)
    wanted = _wanted_labels(labels, tagger.labels)
    unit = documents.value if documents else None

    def from_files(paths: Sequence[str]) -> Iterator[Document]:
        for path in paths:
            read_options = ReadOptions(unit, column=column, for_tagging=True)
            yield from formats.stream(path, format, encoding, read_options)

    def tagged(paths: Sequence[str]) -> Iterator[Document]:
        yield from tagger.tag_many(text or [])
        if all(p != STANDARD_INPUT and (Path(p).is_file() or Path(p).is_dir()) for p in paths):
            yield from tagger.tag_many(from_files(paths))
        else:
            for group in as_they_arrive(from_files(paths)):
                yield from tagger.tag_many(group)

    def filtered(document: Document) -> Document:
        kept = [e for e in document.entities if e.label in wanted and (e.score or 0) >= min_score]
        return dataclasses.replace(
            document, entities=tuple(kept), labels=frozenset(wanted) if labels else None
        )

    def results(*paths: str) -> Iterator[Document]:
        return map(filtered, tagged(paths)) if labels or min_score else tagged(paths)

    if output is not None and not text and mirror.is_wanted(paths, output):
        mirror.write(paths, output, results, format=to, scheme=scheme, overwrite=overwrite)
    elif output is not None:
        formats.write(results(*paths), output, format=to, scheme=scheme)
    elif to is None and sys.stdout.isatty():
        from laminer.reports.terminal import print_documents

        print_documents(results(*paths))
    else:
        write_standard_output(formats.render(results(*paths), to or "jsonl", scheme))


def _wanted_labels(labels: str | None, known: tuple[str, ...]) -> set[str]:
    wanted = {label.strip() for label in labels.split(",")} if labels else set(known)
    if unknown := wanted.difference(known):
        raise LaminerError(f"The model has no label {min(unknown)!r}. It has {', '.join(known)}.")
    return wanted
