"""BioC (bioc.sourceforge.net) in XML or JSON: passages, and offsets that count over all of them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any
from xml.etree.ElementTree import Element

from laminer.documents import MAX_CHARACTERS, Document, Source, too_long
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.format import Format
from laminer.formats.io import xml
from laminer.formats.io.inputs import InputFile
from laminer.formats.offsets import DISCONTINUOUS, Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ENTITIES
from laminer.formats.records.fields import Record, items, member, typed

_LISTS = ("passage", "sentence", "annotation", "location", "relation")


def detect(file: InputFile, options: ReadOptions) -> bool:
    opening = file.opening()
    return opening.startswith("<") and "<collection" in opening and "<passage" in opening


def fits(record: dict[str, Any]) -> bool:
    first = record["passages"][:1] if isinstance(record.get("passages"), list) else []
    return "text" not in record and any(isinstance(p, dict) and "offset" in p for p in first)


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    found = (e for e in xml.elements(file, ["document"]) if e.tag == "document")
    return read_records(((_as_json(e), Source(file.name, xml.line_of(e))) for e in found), options)


def _as_json(element: Element) -> dict[str, Any]:
    record: dict[str, Any] = {**element.attrib, "infons": {}, "line": xml.line_of(element)}
    record |= {f"{tag}s": [] for tag in _LISTS}
    for child in element:
        if child.tag in _LISTS:
            record[f"{child.tag}s"].append(_as_json(child))
        elif child.tag == "infon":
            record["infons"][child.get("key", "")] = (child.text or "").strip()
        elif child.tag in ("id", "offset", "text"):
            text = "".join(child.itertext())
            record[child.tag] = text if child.tag == "text" else text.strip()
    return record


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    """As in PubTator, a file without any annotation is text that waits for them."""
    waiting: list[Document] = []
    annotated = False
    for record, source in records:
        with options.problems.reading(source):
            waiting.append(_document(record, source, options))
            if annotated := annotated or bool(waiting[-1].entities):
                yield from waiting
                waiting = []
    for document in waiting:
        yield Document(document.text, id=document.id, annotated=False, source=document.source)


def _document(record: Any, source: Source, options: ReadOptions) -> Document:
    passages = items(record, "passages", source)
    parts = [part for p in passages for part in (p, *items(p, "sentences", source))]
    pieces: list[str] = []
    starts: list[
        tuple[int, int, str]
    ] = []  # of each part: as stated, in our text, and its own text
    length = 0
    for part in parts:
        if not part.get("text"):
            continue
        stated, own = member(part, "offset", int, source), member(part, "text", str, source)
        if stated > MAX_CHARACTERS:
            raise too_long(str(source))
        if starts and stated < starts[-1][0] + len(starts[-1][2]) and own in starts[-1][2]:
            continue  # a sentence of a passage that has its whole text too
        # What lay between two parts is not stored.
        pieces.append("\n" * bool(pieces) + own)
        length += len(pieces[-1])
        starts.append((stated, length - len(own), own))
    text, mentions = "".join(pieces), list[Mention]()
    for holder in (record, *parts):
        for _ in items(holder, "relations", source):
            options.problems.add(NOT_ENTITIES, source, "a relation is left out")
        for annotation in items(holder, "annotations", source):
            mentions += _mentions(annotation, starts, source, options)
    entities = place(text, mentions, source, options.problems)
    return Document(text, entities, id=record.get("id"), source=source)


def _mentions(
    annotation: dict[str, Any],
    starts: list[tuple[int, int, str]],
    source: Source,
    options: ReadOptions,
) -> Iterator[Mention]:
    line = annotation["line"] if type(annotation.get("line")) is int else source.line
    at = Source(source.path, line, source.unit)
    locations = sorted(
        (member(location, "offset", int, at), member(location, "length", int, at))
        for location in items(annotation, "locations", at)
    )
    if not locations or not starts:
        options.problems.add(NOT_ENTITIES, at, "an annotation of the whole text is left out")
        return
    infons = typed(annotation.get("infons") or {}, dict, '"infons"', at)
    key = options.layer or names.find(infons, ("type", *names.LABEL_NAMES))
    if key not in infons:
        raise LaminerError(
            f"{at}: an annotation has no infon {key or 'type'!r}. Its infons are "
            f"{shorten(', '.join(infons), 80)}; name the one with the label with --layer."
        )
    quote = annotation["text"] or None if isinstance(annotation.get("text"), str) else None
    if len(locations) > 1:
        options.problems.add(DISCONTINUOUS, at, f"{shorten(quote or '')} has a gap")
        quote = None
    stated, ours, own = starts[max(bisect_right(starts, locations[0][0], key=itemgetter(0)) - 1, 0)]
    start, end = locations[0][0] - stated, sum(locations[-1]) - stated
    if quote and own[start:end] != quote:  # some writers count UTF-8 bytes
        data = own.encode("utf-8", "replace")
        before, inside = (
            data[a:b].decode("utf-8", "ignore") for a, b in ((0, start), (start, end))
        )
        if (
            quote == own[len(before) : len(before) + len(quote)]
            and inside
            and quote.startswith(inside)
        ):
            start, end = len(before), len(before) + len(quote)
    yield Mention(ours + start, ours + end, str(infons[key]), quote, line=line)


FORMAT = Format("bioc", read, detect=detect)
