"""Reading and writing documents. `registry.py` lists the formats, which are grouped by family."""

from laminer.formats.reading import as_items, is_path, read, read_annotated, read_whole, stream
from laminer.formats.records.jsonl import entity_to_json
from laminer.formats.records.memory import as_documents
from laminer.formats.writing import render, write

__all__ = [
    "as_documents",
    "as_items",
    "entity_to_json",
    "is_path",
    "read",
    "read_annotated",
    "read_whole",
    "render",
    "stream",
    "write",
]
