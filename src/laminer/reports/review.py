"""The page on which a person checks what was hidden, and looks for what was not."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from laminer.documents import Entity
from laminer.errors import printable
from laminer.reports.highlight import Legend, marked_html
from laminer.reports.pages import templates

_MAX_CHARACTERS = 2_000_000  # a browser slows down beyond this


class Review:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._texts: list[tuple[str, str, Sequence[tuple[Entity, str]]]] = []
        self._n_texts = self._n_characters = 0

    def add(self, place: str, text: str, replaced: Sequence[tuple[Entity, str]]) -> None:
        """`replaced` holds the text's items, each with its stand-in."""
        self.counts.update(item.label for item, _ in replaced)
        self._n_texts += 1
        if (room := _MAX_CHARACTERS - self._n_characters) > 0:
            self._texts.append((place, text[:room], [r for r in replaced if r[0].end <= room]))
        self._n_characters += len(text) + 100

    def page(self) -> str:
        legend = Legend()

        def marked(text: str, replaced: Sequence[tuple[Entity, str]]) -> Markup:
            stand_ins = {item.start: escape(printable(stand_in)) for item, stand_in in replaced}

            def marker(item: Entity, is_last: bool) -> tuple[str, str]:
                kind, stand_in = legend.key(item.label), stand_ins[item.start]
                return f'<mark class="{kind}" data-label="{stand_in}"><span>', "</span></mark>"

            return Markup(marked_html(text, [item for item, _ in replaced], marker))

        return (
            templates()
            .get_template("review.html")
            .render(
                texts=[(place, marked(text, replaced)) for place, text, replaced in self._texts],
                counts=self.counts.most_common(),
                n_texts=self._n_texts,
                is_cut=self._n_characters - 100 > _MAX_CHARACTERS,
                legend=legend,
            )
        )
