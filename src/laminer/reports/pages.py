"""Self-contained HTML pages: tagged documents, and the report of an evaluation."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from laminer.analysis import mistakes
from laminer.analysis.confidence import Point, Ranking
from laminer.analysis.scores import Report
from laminer.documents import Document, Entity
from laminer.errors import printable
from laminer.formats.options import WriteOptions
from laminer.reports.highlight import marked_html

_MOST_MISTAKES = 200  # of each kind
_MOST_CONFUSED_LABELS = 30
_CONTEXT_CHARACTERS = 60
_CURVE_POINTS = 300


def write_documents(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    marked = ((d.id, Markup(marked_html(d.text, d.entities))) for d in documents)
    return _templates().get_template("documents.html").generate(documents=marked)


def report_page(
    title: str,
    report: Report,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    names: Container[int] | None,
    with_near_misses: Ranking | None,
) -> str:
    """`names` are those of the training data, as `mistakes.name_key` gives them."""
    outcomes = list(mistakes.outcomes(gold, predicted))
    surest_first = sorted(outcomes, key=lambda o: -((o.predicted and o.predicted.score) or 0))
    counts = Counter(outcome.kind for outcome in outcomes)
    kinds = [
        (kind, counts[kind], [_shown(o) for o in _first(surest_first, kind)])
        for kind in mistakes.KINDS
    ]
    frequent = sorted(report.by_label, key=lambda label: -report.by_label[label].gold)
    ranking = Ranking.of(gold, predicted)
    curve = (with_near_misses or ranking).curve() if ranking else []
    return (
        _templates()
        .get_template("report.html")
        .render(
            title=title,
            report=report,
            n_documents=sum(document.annotated for document in gold),
            kinds=kinds,
            confused_labels=sorted(frequent[:_MOST_CONFUSED_LABELS]),
            confusions=mistakes.confusions(outcomes),
            familiarity=None if names is None else mistakes.by_familiarity(gold, predicted, names),
            ranking=ranking,
            curve=curve[:: 1 + len(curve) // _CURVE_POINTS] + curve[-1:],
            thresholds=_usual_thresholds(curve),
        )
    )


def _first(outcomes: Iterable[mistakes.Outcome], kind: str) -> list[mistakes.Outcome]:
    return [outcome for outcome in outcomes if outcome.kind == kind][:_MOST_MISTAKES]


def _shown(outcome: mistakes.Outcome) -> dict[str, Any]:
    document, both = outcome.document, [e for e in (outcome.gold, outcome.predicted) if e]
    first, last = min(e.start for e in both), max(e.end for e in both)
    start, end = max(first - _CONTEXT_CHARACTERS, 0), last + _CONTEXT_CHARACTERS
    if start:  # from the start of a word
        start = max(start, document.text.find(" ", start, first) + 1)
    if end < len(document.text) and (space := document.text.rfind(" ", last, end)) > 0:
        end = space

    def in_context(entity: Entity) -> Markup:
        return Markup(marked_html(document.text, [entity], start, min(end, len(document.text))))

    return {
        "place": document.places_at([first])[0],
        "gold": outcome.gold and in_context(outcome.gold),
        "predicted": outcome.predicted and in_context(outcome.predicted),
        "score": outcome.predicted and outcome.predicted.score,
    }


def _usual_thresholds(curve: Sequence[Point]) -> list[Point]:
    found = []
    for threshold in (0.99, 0.9, 0.7, 0.5, 0.1, 0.01):
        above = [point for point in curve if point.min_score >= threshold]
        found += [point._replace(min_score=threshold) for point in above[-1:]]
    return found


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("laminer.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    templates.filters["percent"] = lambda rate: f"{100 * rate:.1f}"
    templates.filters["number"] = "{:,}".format
    return templates
