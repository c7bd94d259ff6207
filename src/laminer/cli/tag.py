"""laminer tag"""

import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer import formats
from laminer.cli import options
from laminer.cli.streams import as_they_arrive, write_standard_output
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.files import STANDARD_INPUT
from laminer.formats.options import ReadOptions
from laminer.tagging.folder import DEFAULT_MODEL
from laminer.tagging.runtime import load


def tag(
    paths: Annotated[
        list[str] | None, Argument(help="Files to tag. By default standard input.")
    ] = None,
    text: Annotated[list[str] | None, Option(help="A text to tag; may be repeated.")] = None,
    model: Annotated[str, Option(help="A model folder, or the bundled english.")] = DEFAULT_MODEL,
    to: Annotated[
        str | None,
        Option(help="jsonl or conll. By default jsonl, or highlighted text on a terminal."),
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The file to write.")] = None,
    scheme: Annotated[
        str, Option(help="Tags for --to conll: IO, IOB1, IOB2, BIOES, BILOU or BMES.")
    ] = "IOB2",
    documents: options.Documents = None,
    labels: Annotated[str | None, Option(help="Keep only these labels: A,B")] = None,
    min_score: Annotated[
        float, Option(min=0, max=1, help="Keep only entities with at least this probability.")
    ] = 0,
    format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Find the entities in text."""
    paths = paths or ([] if text else [STANDARD_INPUT])
    _check_files(paths, output)
    tagger = load(model, threads=threads, device=device)
    wanted = _wanted_labels(labels, tagger.labels)

    def from_files(paths: list[str]) -> Iterator[Document]:
        for path in paths:
            yield from formats.stream(path, format, encoding, read_options)

    def tagged() -> Iterator[Document]:
        yield from tagger.tag_many(text or [])
        if all(path != STANDARD_INPUT and Path(path).is_file() for path in paths):
            yield from tagger.tag_many(from_files(paths))
        else:
            for group in as_they_arrive(from_files(paths)):
                yield from tagger.tag_many(group)

    def filtered(document: Document) -> Document:
        kept = [e for e in document.entities if e.label in wanted and (e.score or 0) >= min_score]
        return dataclasses.replace(
            document, entities=tuple(kept), labels=frozenset(wanted) if labels else None
        )

    read_options = ReadOptions(documents.value if documents else None)
    results = map(filtered, tagged()) if labels or min_score else tagged()
    if output is not None:
        formats.write(results, output, format=to, scheme=scheme)
    elif to is None and sys.stdout.isatty():
        from laminer.reports.terminal import print_documents

        print_documents(results)
    else:
        write_standard_output(formats.render(results, to or "jsonl", scheme))


def _check_files(paths: list[str], output: Path | None) -> None:
    for path in paths:
        if path == STANDARD_INPUT:
            path = "/dev/stdin"
        elif not Path(path).exists():
            raise LaminerError(f"There is no file {path}. To tag a text itself, use --text.")
        if output and output.is_file() and Path(path).exists() and output.samefile(path):
            raise LaminerError(f"{output} is both an input and the output. Choose another name.")


def _wanted_labels(labels: str | None, known: tuple[str, ...]) -> set[str]:
    wanted = {label.strip() for label in labels.split(",")} if labels else set(known)
    if unknown := wanted.difference(known):
        raise LaminerError(f"The model has no label {min(unknown)!r}. It has {', '.join(known)}.")
    return wanted
