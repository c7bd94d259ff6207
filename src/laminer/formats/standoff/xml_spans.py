"""XML whose elements point into a text with offsets, as from i2b2, MAE and the DDI corpus."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import names
from laminer.formats.format import Format
from laminer.formats.io import xml
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.options import ReadOptions
from laminer.formats.records import dialects
from laminer.formats.records.fields import Record
from laminer.formats.records.stated import stated_in

_OFFSETS = re.compile(r"""<\w[^<>]*\s(?:start|begin|charOffset|spans|offset)\w*=["']\d+[-~"']""")
_NOT_ENTITIES = ("token", "word", "w", "sentence", "s", "p", "paragraph", "ol", "stop")


def detect(file: InputFile, options: ReadOptions) -> bool:
    opening = file.opening()
    if not opening.startswith("<") or not (suffix(file.path) == ".xml" or "<?xml" in opening):
        return False
    # A long text hides the spans that follow it.
    if re.search(r"<TEXT>\s*<!\[CDATA\[", opening):
        return True
    tags = (re.split(r"\s", match[0][1:])[0] for match in _OFFSETS.finditer(opening))
    return any(tag.lower() not in _NOT_ENTITIES for tag in tags)


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    *_, root = xml.elements(file)
    if not (records := list(_records(root, file.name))):
        raise LaminerError(
            f"{file.name} has elements with offsets, but no text in a `text` element or attribute "
            "around them. Convert it to JSON lines, or read it as it is with --format text."
        )
    return dialects.documents(records, dataclasses.replace(options, column=None))


def _records(element: Element, name: str) -> Iterator[Record]:
    """One for each innermost element that has a text, with the spans that lie anywhere in it."""
    if _span(element):
        return
    if inner := [record for child in element for record in _records(child, name)]:
        yield from inner
        return
    children = {xml.local_name(child): child for child in element if not len(child)}
    texts = {key: child.text for key, child in children.items() if child.text} | element.attrib
    if key := names.find(texts, names.TEXT_NAMES):
        spans = list(filter(None, map(_span, element.iter())))
        record = {"id": element.get("id"), "text": texts[key], "mentions": spans}
        yield record, Source(name, xml.line_of(element))


def _span(element: Element) -> dict[str, Any] | None:
    """The label is an attribute, or else the element's name."""
    if (tag := xml.local_name(element)).lower() in _NOT_ENTITIES:
        return None
    span = {"kind": tag, **element.attrib}
    if element.text and element.text.strip():
        span.setdefault("text", element.text)
    found = stated_in([span])
    return span if found and found[0].edges else None


FORMAT = Format("xml", read, detect=detect)
