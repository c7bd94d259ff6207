"""The list of bundled models on a terminal."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_INDENT = 13


def render_catalogue(models: Iterable[Mapping[str, Any]]) -> str:
    """A paragraph for each model, as 18 labels and a sentence of terms fit no table's row."""
    return "\n".join("\n".join(_lines(model)) + "\n" for model in models)


def _lines(model: Mapping[str, Any]) -> Iterator[str]:
    yield model["name"] + (" (the default)" if model["default"] else "")
    scores = [f"{100 * f1:.1f} on {data}" for data, f1 in model.get("scores", {}).items()]
    rows = [
        ("For", model.get("description", "")),
        ("Labels", ", ".join(model["labels"])),
        ("Languages", ", ".join(model.get("languages", ()))),
        ("Terms", model.get("terms", "")),
        *(("" if index else "F1", score) for index, score in enumerate(scores)),
    ]
    width = min(max(shutil.get_terminal_size().columns, 40), 100)
    for heading, text in rows:
        first = f"  {heading}".ljust(_INDENT)
        yield from textwrap.wrap(text, width, initial_indent=first, subsequent_indent=" " * _INDENT)
