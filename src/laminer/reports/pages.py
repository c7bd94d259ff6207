"""Self-contained HTML pages: tagged documents, and the report of an evaluation."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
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
from laminer.reports.colours import INK
from laminer.reports.findings import threshold_for
from laminer.reports.highlight import Legend, marked_html

_MOST_CONFUSED_LABELS = 30
_CONTEXT_CHARACTERS = 60
_BLANK_LINE = re.compile(r"\n\s*\n")
_CURVE_POINTS = 300
_USUAL_PRECISIONS = (0.95, 0.98, 0.99)


def write_documents(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    legend = Legend()
    marked = ((d.id, Markup(marked_html(d.text, d.entities, legend.marker))) for d in documents)
    return templates().get_template("documents.html").generate(documents=marked, legend=legend)


def report_page(
    title: str,
    report: Report,
    gold: Sequence[Document],
    predicted: Sequence[Document],
    *,
    names: Container[int] | None,
    candidates: Ranking | None,
    aims: Mapping[str, float],
) -> str:
    """The report of an evaluation.

    `names` are those of the training data, as `mistakes.name_key` gives them. `candidates` also
    has the low-scoring spans, and `aims` maps "precision" or "recall" to the wanted rate.
    """
    outcomes, legend = list(mistakes.outcomes(gold, predicted)), Legend()
    outcomes.sort(key=lambda outcome: -((outcome.predicted and outcome.predicted.score) or 0))
    kinds = {k: [_shown(o, legend) for o in outcomes if o.kind == k] for k in mistakes.KINDS}
    frequent = sorted(report.by_label, key=lambda label: -report.by_label[label].gold)
    ranking = Ranking.of(gold, predicted)
    candidates = ranking and (candidates or ranking)
    curve = candidates.curve() if candidates else []
    goals = dict.fromkeys([*aims.items(), *(("precision", rate) for rate in _USUAL_PRECISIONS)])
    return (
        templates()
        .get_template("report.html")
        .render(
            title=title,
            report=report,
            n_documents=sum(document.annotated for document in gold),
            kinds=kinds,
            legend=legend,
            confused_labels=sorted(frequent[:_MOST_CONFUSED_LABELS]),
            confusions=mistakes.confusions(outcomes),
            familiarity=None if names is None else mistakes.by_familiarity(gold, predicted, names),
            ranking=ranking,
            curve=curve[:: 1 + len(curve) // _CURVE_POINTS] + curve[-1:],
            thresholds=_usual_thresholds(curve),
            aims=aims,
            goals=[(*g, threshold_for(candidates, *g)) for g in sorted(goals) if candidates],
        )
    )


def _shown(outcome: mistakes.Outcome, legend: Legend) -> dict[str, Any]:
    document, both = outcome.document, [e for e in (outcome.gold, outcome.predicted) if e]
    text, first, last = document.text, min(e.start for e in both), max(e.end for e in both)
    start, end = max(first - _CONTEXT_CHARACTERS, 0), min(last + _CONTEXT_CHARACTERS, len(text))
    if start:  # from the start of a word
        start = max(start, text.find(" ", start, first) + 1)
    if end < len(text) and (space := text.rfind(" ", last, end)) > 0:
        end = space
    # Only its own paragraph, as the next may run in the other direction
    start = max([start, *(gap.end() for gap in _BLANK_LINE.finditer(text, start, first))])
    end = min([end, *(gap.start() for gap in _BLANK_LINE.finditer(text, last, end))])

    def in_context(entity: Entity) -> Markup:
        return Markup(marked_html(text, [entity], legend.marker, start, end))

    return {
        "place": _place(outcome, first),
        "classes": " ".join(sorted({legend.key(entity.label) for entity in both})),
        "gold": outcome.gold and in_context(outcome.gold),
        "predicted": outcome.predicted and in_context(outcome.predicted),
        "score": outcome.predicted and outcome.predicted.score,
    }


def _place(outcome: mistakes.Outcome, offset: int) -> str:
    document, source = outcome.document, outcome.document.source
    if outcome.gold and outcome.gold.line:
        return str(document.place_of(outcome.gold))
    if source and source.token_lines:
        return str(document.places_at([offset])[0])
    # A file that gives each entity a line of its own has none for a spurious one.
    is_whole_file = source and source.line == 1 and any(e.line for e in document.entities)
    return f"{source.path if source and is_whole_file else document.place}, character {offset}"


def _usual_thresholds(curve: Sequence[Point]) -> list[Point]:
    found = []
    for threshold in (0.99, 0.9, 0.7, 0.5, 0.1, 0.01):
        above = [point for point in curve if point.min_score >= threshold]
        found += [point._replace(min_score=threshold) for point in above[-1:]]
    return found


@cache
def templates() -> Environment:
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
    templates.globals["ink"] = INK
    return templates
