"""The parts of a record that --column and --layer name, however deep they lie."""

import re
from typing import Any

from laminer.formats.io.literals import cell_value
from laminer.formats.options import ReadOptions

_FENCED = re.compile(r"```\w*+(.*?)```", re.DOTALL)


def decoded(value: Any) -> Any:
    """A language model's answer is JSON within a string, often in a Markdown fence."""
    if not isinstance(value, str):
        return value
    inner = cell_value(fenced[1] if (fenced := _FENCED.search(value)) else value)
    return value if inner is None else inner


def at(value: Any, path: str) -> Any:
    """What lies at keys and list positions that dots join, as in `answers.0.spans`."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for step in path.split("."):
        if isinstance(value := decoded(value), list):
            value = {str(position): item for position, item in enumerate(value)}
        value = value.get(step) if isinstance(value, dict) else None
    return value


def lifted(record: Any, options: ReadOptions) -> Any:
    """The record with the text and the entities under the very keys that the options give."""
    column, layer = options.column, options.layer
    if not isinstance(record, dict):
        return record
    if column and column not in record and (text := at(record, column)) is not None:
        record = record | {column: text}
    if layer and (found := at(record, layer)) is not None:
        return record | {layer: decoded(found)}
    if layer and "," in layer and record.keys() & (keys := set(layer.split(",")) - {""}):
        text = str(record.get(column or "text"))
        by_label = {key: names_in(record.get(key), text) for key in sorted(keys)}
        return {key: value for key, value in record.items() if key not in keys} | {layer: by_label}
    return record


def names_in(value: Any, text: str) -> list[str]:
    """The names that a cell or a list holds."""
    if isinstance(value := decoded(value), str):
        value = [value] if value in text else re.split(r"[;,|\n]", value)
    listed = value if isinstance(value, list) else []
    return [name.strip() for name in listed if isinstance(name, str) and name.strip()]
