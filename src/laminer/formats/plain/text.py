"""Plain text: a document per file, paragraph or line."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from laminer.documents import MAX_CHARACTERS, Document, Source, too_long
from laminer.errors import LaminerError, shorten
from laminer.formats.format import Format
from laminer.formats.io.inputs import STANDARD_INPUT, InputFile
from laminer.formats.options import ReadOptions, WriteOptions

_LOOKED_AT = 8000  # characters
# What is seen, its pattern, and the share of all words that it must reach.
_SIGNS = [
    (what, re.compile(pattern), share)
    for what, pattern, share in (
        ("tags", r"(?<![^\W_])[BI]-[A-Z]{3,}\b", 0.04),
        ("tags", r"(?<!\S)O(?: O){2,}(?!\S)", 0.02),
        ("brat annotations", r"(?m)^T\d+\s\S+ \d+ \d+", 0.02),
        (
            "offsets",
            r"""(?i)\b(?:start|begin)\w*["']?\s*[:=]\s*["']?\d+["']?[,\s]+["']?end""",
            0.01,
        ),
        ("offsets", r"""[(\[]\d+, ?\d+, ?["']?[A-Za-z]""", 0.02),
        ("offsets", r"(?m)(?<!\S)\d+[\t ]\d+[\t ][A-Z]{3,}\b|\b[A-Z]{3,}\t\d+\t\d+\b", 0.08),
        ("marked entities", r"(?i)</?(?:enamex|timex|numex|start:)[^<>]{0,40}>", 0.01),
        ("marked entities", r"[\[(/|_](?:PER|PERSON|LOC|LOCATION|ORG|ORGANIZATION|GPE) \w", 0.04),
    )
]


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


def refuse_annotations(file: InputFile) -> None:
    """A file that no reader knows is still not plain text if annotations are all over it."""
    head = "".join(file.head())[:_LOOKED_AT]
    for what, pattern, share in _SIGNS:
        found = list(pattern.finditer(head))
        if len(found) >= max(2, share * len(head.split())):
            line = 1 + head.count("\n", 0, found[0].start())
            raise LaminerError(
                f"{file.name}, line {line}: this seems to hold {what}, such as "
                f"{shorten(found[0][0].strip())}, in a layout that Laminer does not know. Name its "
                "format with --format, convert it to JSON lines, or read it as it is with "
                "--format text."
            )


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
