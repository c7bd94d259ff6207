"""brat's standoff format (brat.nlplab.org/standoff.html): NAME.txt with NAME.ann beside it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from laminer.documents import Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile, sibling, starts_with_mark, suffix
from laminer.formats.losses import NOT_IN_STANDOFF, storable
from laminer.formats.offsets import DISCONTINUOUS, Mention, place
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.plain.text import read as read_text
from laminer.formats.problems import NOT_ENTITIES, PERHAPS_EMPTY

_TEXT_BOUND = re.compile(
    r"T\S*\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:[\t ](.*))?", re.DOTALL
)
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\t")


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    text_path, path = (sibling(file.path, ending) for ending in (".txt", ".ann"))
    if text_path is None:
        raise LaminerError(f"{file.name} has no .txt file beside it. brat keeps the text there.")
    if path is None or options.for_tagging:
        yield from read_text(InputFile(text_path, file.encoding), options)
        return
    [whole] = read_text(InputFile(text_path, file.encoding), replace(options, documents="file"))
    text, name = whole.text, str(text_path)
    mentions, source = [], Source(str(path), 1)
    for number, line in enumerate(InputFile(path, file.encoding).lines(), 1):
        at = Source(source.path, number)
        if match := _TEXT_BOUND.fullmatch(line.lstrip().rstrip("\r\n")):
            mentions.append(_mention(match, text, at, options))
        elif _OTHER.match(line):
            options.problems.add(
                NOT_ENTITIES, at, "a relation, event, attribute or note is left out"
            )
        elif line.strip():
            example = "T1<tab>LOC 0 4<tab>Oslo"
            error = LaminerError(f"{at}: {shorten(line)} is no annotation, such as {example}.")
            options.problems.fail(at, error)
    if not mentions and not options.skip_empty:
        options.problems.add(
            PERHAPS_EMPTY, source, "the text has no entities, or is not annotated yet"
        )
    marked = starts_with_mark(text_path)
    entities = place(text, mentions, source, options.problems, after_mark=marked)
    yield Document(text, entities, id=name, source=source)


def _mention(match: re.Match[str], text: str, at: Source, options: ReadOptions) -> Mention:
    parts = sorted(tuple(map(int, part.split())) for part in match[2].split(";"))
    start, end, quote = parts[0][0], max(part[1] for part in parts), match[3] or None
    if len(parts) > 1:
        # brat cuts a span at each line break. Only words between the parts make a real gap.
        if any(text[a[1] : b[0]].strip() for a, b in pairwise(parts)):
            options.problems.add(DISCONTINUOUS, at, f"{shorten(quote or '')} has a gap")
        if quote and sorted(quote.split()) == sorted(
            w for a, b in parts for w in text[a:b].split()
        ):
            quote = text[start:end]
    return Mention(start, end, match[1], quote, line=at.line)


def files(
    documents: Iterable[Document], options: WriteOptions, stem: str | None
) -> Iterator[tuple[str, str]]:
    """Names and contents. The files are named by `stem`, or else after each document's id."""
    taken: set[str] = set()
    numbers: dict[str, Iterator[int]] = {}
    for document in documents:
        name = base = stem or _file_name(document)
        while name.casefold() in taken:
            name = f"{base}-{next(numbers.setdefault(base, count(2)))}"
        taken.add(name.casefold())
        text = storable(document.text, options.losses)
        yield f"{name}.txt", "\ufeff" * text.startswith("\ufeff") + text
        if document.annotated:
            yield f"{name}.ann", "".join(_annotations(document, text, options.losses))


def _file_name(document: Document) -> str:
    name = Path(str("" if document.id is None else document.id)).name.removesuffix(".txt")
    return re.sub(r"[^\w.-]+", "-", name)[-60:].strip(".-") or "document"


def _annotations(document: Document, text: str, losses: Counter[str]) -> Iterator[str]:
    line = re.compile(r"[^\r\n]+")
    for number, entity in enumerate(document.entities, 1):
        parts = list(line.finditer(text, entity.start, entity.end))
        whole = parts and (parts[0].start(), parts[-1].end()) == (entity.start, entity.end)
        losses["line breaks at the edge of an entity"] += not whole
        label = re.sub(r"\s", "_", entity.label)
        losses["spaces in a label, which become _"] += label != entity.label
        if parts:
            offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
            yield f"T{number}\t{label} {offsets}\t{' '.join(part[0] for part in parts)}\n"


def detect(file: InputFile, options: ReadOptions) -> bool:
    return suffix(file.path) == ".txt" and sibling(file.path, ".ann") is not None


FORMAT = Format("brat", read, (".ann",), detect, write_files=files, lacks=NOT_IN_STANDOFF)
