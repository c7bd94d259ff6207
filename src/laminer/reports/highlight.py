"""A text with its entities marked, as HTML that needs no style sheet."""

import zlib
from collections.abc import Iterable
from html import escape
from itertools import pairwise

from laminer.documents import Document, Entity
from laminer.errors import printable

_LABEL_STYLE = "font: 600 0.65em system-ui, sans-serif; margin-left: 0.4em; user-select: none"


def marked_html(
    text: str, entities: Iterable[Entity], start: int = 0, end: int | None = None
) -> str:
    """`text[start:end]`. An entity that crosses another is drawn in two parts."""
    end = len(text) if end is None else end
    opening: dict[int, list[Entity]] = {}
    edges = {start, end}
    for entity in sorted(entities, key=lambda entity: -entity.end):
        opening.setdefault(entity.start, []).append(entity)
        edges.update((entity.start, entity.end))
    parts: list[str] = []
    stack: list[Entity] = []
    for left, right in pairwise(sorted(edges)):
        stack += opening.get(left, ())
        parts += map(_opened, opening.get(left, ()))
        parts.append(escape(printable(text[left:right])))
        ending = next((i for i, entity in enumerate(stack) if entity.end == right), len(stack))
        closed, stack = stack[ending:], stack[:ending]
        parts += [_label(e) + "</mark>" if e.end == right else "</mark>" for e in reversed(closed)]
        going_on = [entity for entity in closed if entity.end > right]
        stack += going_on
        parts += map(_opened, going_on)
    return "".join(parts)


def notebook_html(document: Document) -> str:
    marked = marked_html(document.text, document.entities)
    # The classes keep notebooks from reading $ as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" dir="auto" '
        f'style="white-space: pre-wrap; line-height: 2">{marked}</div>'
    )


def _opened(entity: Entity) -> str:
    hue = zlib.crc32(printable(entity.label).encode()) * 47 % 360
    title = entity.label if entity.score is None else f"{entity.label} {entity.score:.2f}"
    style = (
        f"background: hsl({hue} 80% 55% / 0.22); border: 1px solid hsl({hue} 60% 50%); "
        "border-radius: 0.3em; color: inherit; padding: 0.1em 0.25em"
    )
    return f'<mark title="{escape(printable(title))}" style="{style}">'


def _label(entity: Entity) -> str:
    return f'<small style="{_LABEL_STYLE}">{escape(printable(entity.label))}</small>'
