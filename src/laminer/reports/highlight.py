"""A text with its entities marked, as HTML."""

from collections.abc import Callable, Iterable
from html import escape
from itertools import pairwise

from laminer.documents import Document, Entity
from laminer.errors import printable
from laminer.reports.colours import INK, label_colours

# The markup around a part of an entity, given whether that part is its last
Marker = Callable[[Entity, bool], tuple[str, str]]

# Isolated, or a label could decide the direction of its paragraph.
_LABEL_STYLE = (
    "font: 600 0.65em system-ui, sans-serif; margin-inline-start: 0.4em; user-select: none; "
    "unicode-bidi: isolate; white-space: nowrap"
)


def marked_html(
    text: str, entities: Iterable[Entity], marker: Marker, start: int = 0, end: int | None = None
) -> str:
    """`text[start:end]`. An entity that crosses another is drawn in two parts."""
    end = len(text) if end is None else end
    opening: dict[int, list[Entity]] = {}
    edges = {start, end}
    for entity in sorted(entities, key=lambda entity: -entity.end):
        opening.setdefault(entity.start, []).append(entity)
        edges.update((entity.start, entity.end))
    parts: list[str] = []
    stack: list[tuple[Entity, int]] = []  # each open entity, and where in `parts` it opens
    going_on: list[Entity] = []
    for left, right in pairwise(sorted(edges)):
        for entity in [*going_on, *opening.get(left, ())]:
            stack.append((entity, len(parts)))
            parts.append("")
        parts.append(escape(printable(text[left:right])))
        ending = next((i for i, (entity, _) in enumerate(stack) if entity.end == right), len(stack))
        closed, stack = stack[ending:], stack[:ending]
        for entity, place in reversed(closed):
            parts[place], closing = marker(entity, entity.end == right)
            parts.append(closing)
        going_on = [entity for entity, _ in closed if entity.end > right]
    return "".join(parts)


class Legend:
    """Marks entities for a page whose style sheet draws their labels and colours.

    A label is no part of the page's text, so that searching and copying pass over it.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def key(self, label: str) -> str:
        """The label's class in the style sheet."""
        return f"label-{self._numbers.setdefault(label, len(self._numbers))}"

    def marker(self, entity: Entity, is_last: bool) -> tuple[str, str]:
        label = f' data-label="{_escaped(entity.label)}"' if is_last else ""
        return f'<mark class="{self.key(entity.label)}" {_title(entity)}{label}>', "</mark>"

    def entries(self) -> list[tuple[str, str, str]]:
        """Each label that was marked so far, with its class and its colour."""
        return [(k, self.key(k), colour) for k, colour in label_colours(self._numbers).items()]


def notebook_html(document: Document) -> str:
    """With inline styles, as notebook viewers drop style sheets."""
    colours = label_colours(entity.label for entity in document.entities)

    def marker(entity: Entity, is_last: bool) -> tuple[str, str]:
        style = (
            f"background: {colours[entity.label]}; color: {INK}; border: 1px solid #0003; "
            "border-radius: 0.3em; padding: 0.1em 0.25em"
        )
        label = f'<small style="{_LABEL_STYLE}">{_escaped(entity.label)}</small>' if is_last else ""
        return f'<mark {_title(entity)} style="{style}">', f"{label}</mark>"

    marked = marked_html(document.text, document.entities, marker)
    # The classes keep notebooks from reading $ as mathematics.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="white-space: pre-wrap; line-height: 2; '
        f'unicode-bidi: plaintext; text-align: start">{marked}</div>'
    )


def _title(entity: Entity) -> str:
    score = "" if entity.score is None else f" {entity.score:.2f}"
    return f'title="{_escaped(entity.label)}{score}"'


def _escaped(text: str) -> str:
    return escape(printable(text))
