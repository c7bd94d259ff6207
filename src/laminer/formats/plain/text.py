"""Plain text: a document per file, paragraph or line."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from laminer.documents import MAX_CHARACTERS, Document, Source, too_long
from laminer.formats.format import Format
from laminer.formats.io.inputs import STANDARD_INPUT, InputFile
from laminer.formats.options import ReadOptions, WriteOptions


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    lines, name = file.lines(), file.name
    if options.documents == "line" or (options.documents is None and file.path == STANDARD_INPUT):
        for number, line in enumerate(lines, 1):
            yield _part(line, Source(name, number))
    elif options.documents == "paragraph":
        for blank, group in groupby(enumerate(lines, 1), key=lambda item: item[1].isspace()):
            if not blank:
                number, first = next(group)
                source = Source(name, number)
                yield _part(first + _join((line for _, line in group), source), source)
    else:
        source = Source(name, 1)
        yield Document(_join(lines, source), id=name, annotated=False, source=source)


def _part(text: str, source: Source) -> Document:
    identifier = f"{source.path}:{source.line}"
    return Document(text.rstrip("\r\n"), id=identifier, annotated=False, source=source)


def _join(lines: Iterable[str], source: Source) -> str:
    """Join lines, but stop reading as soon as they are too many for a document."""
    kept, length = [], 0
    for line in lines:
        length += len(line)
        if length > MAX_CHARACTERS:
            raise too_long(str(source))
        kept.append(line)
    return "".join(kept)


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """The texts alone, with a blank line between documents."""
    separator = ""
    for document in documents:
        yield separator + document.text
        separator = "\n" if document.text.endswith("\n") else "\n\n"


FORMAT = Format(
    "text", read, write=write, output_suffixes=(".txt",), lacks=("ids", "other keys", "entities")
)
