"""Annotations that a program holds: pairs as spaCy's examples have them, dicts, and Documents."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.io.literals import as_json
from laminer.formats.options import ReadOptions
from laminer.formats.records import dialects
from laminer.formats.records.fields import Record

_NAME = "The data"
_DOC_KEYS = ("text", "ents")
_SHAPES = (
    'Give a list of Documents, of pairs such as ("Oslo won.", {"entities": [(0, 4, "LOC")]}), or '
    'of dicts such as {"text": "Oslo won.", "entities": [{"start": 0, "end": 4, "label": "LOC"}]}.'
)


def as_documents(items: Any, options: ReadOptions | None = None) -> list[Document]:
    """Documents from annotations in memory, or a `LaminerError` that names the faulty item.

    An item is a `Document`, a pair `(text, {"entities": [(start, end, label)]})`, a spaCy `Doc` or
    `Example`, or a dict in any shape that a record of a JSON file may have.
    """
    return list(stream_documents(items, options or ReadOptions()))


def stream_documents(items: Any, options: ReadOptions) -> Iterator[Document]:
    numbered = enumerate(each_item(items), 1)
    for are_documents, group in groupby(numbered, lambda item: isinstance(item[1], Document)):
        if are_documents:
            yield from (document for _, document in group)
        else:
            yield from dialects.documents((_record(item, n) for n, item in group), options)
    options.problems.announce()


def each_item(items: Any) -> Iterable[Any]:
    """The items of a collection. What is itself one item stands for a list of one."""
    if hasattr(items, "columns") and hasattr(items, "to_dict"):
        raise LaminerError(
            'A table is iterated by its headings. Give its rows: table.to_dict("records")'
        )
    is_pair = isinstance(items, tuple) and len(items) == 2 and isinstance(items[0], str)
    is_pair = is_pair and isinstance(items[1], Mapping | list)
    is_one = is_pair or isinstance(items, str | bytes | Mapping) or hasattr(items, "ents")
    return [items] if is_one or not isinstance(items, Iterable) else items


def _record(item: Any, number: int) -> Record:
    source = Source(_NAME, number, "item")
    item = getattr(item, "reference", item)  # of a spaCy Example
    if hasattr(item, "ents") and hasattr(item, "to_json"):
        return {key: value for key, value in item.to_json().items() if key in _DOC_KEYS}, source
    if not isinstance(item, Mapping | tuple | list):
        raise LaminerError(f"{source}: {item!r:.60} holds no annotations. {_SHAPES}")
    try:
        return as_json(item), source
    except RecursionError:
        raise LaminerError(f"{source}: it is nested too deeply. {_SHAPES}") from None
