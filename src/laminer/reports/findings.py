"""Comparisons, audits and thresholds as plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from laminer.analysis.comparison import CONFIDENCE, Change, Comparison
from laminer.analysis.confidence import Point, Ranking
from laminer.analysis.suspects import Suspect
from laminer.documents import Entity
from laminer.errors import printable, shorten

_MOST_CHANGES = 10


def render_comparison(comparison: Comparison, name_a: str, name_b: str) -> str:
    low, high = (100 * end for end in comparison.interval)
    verdict = "These documents show no clear difference."
    if comparison.significant:
        verdict = f"{'B' if low > 0 else 'A'} is better."
    lines = [
        f"A  F1 {100 * comparison.a.f1:.2f}  {name_a}",
        f"B  F1 {100 * comparison.b.f1:.2f}  {name_b}",
        "",
        f"B minus A is {100 * comparison.difference:+.2f}; with {CONFIDENCE:.0%} confidence, from "
        f"{low:+.2f} to {high:+.2f} ({comparison.n_documents:,} documents).",
        verdict,
        *_changes("Fixed by B", comparison.fixed, "found", "no longer claimed"),
        *_changes("Broken by B", comparison.broken, "missed", "wrongly claimed"),
    ]
    return printable("\n".join(lines)) + "\n"


def _changes(title: str, changes: Sequence[Change], if_gold: str, if_not: str) -> Iterator[str]:
    counts = Counter((_named(c.entity), if_gold if c.is_gold else if_not) for c in changes)
    yield f"\n{title}: {len(changes):,}"
    for (name, what), count in counts.most_common(_MOST_CHANGES):
        yield f"  {count:>4}  {name} {what}"
    if len(counts) > _MOST_CHANGES:
        yield "        and others; --json lists all, with their places."


def render_suspects(suspects: Sequence[Suspect], top: int) -> str:
    lines = []
    for suspect in suspects[:top]:
        labelled, suggested = (_named(e) for e in (suspect.labelled, suspect.suggested))
        lines += [
            f"{suspect.score:.2f}  {suspect.place}: {suspect.kind}",
            f"      labelled {labelled}, suggested {suggested}",
            f"      … {suspect.context} …",
        ]
    more = f" These are the first {top:,}; --top shows more." if len(suspects) > top else ""
    lines.append(f"The models disagree with the labels in {len(suspects):,} place(s).{more}")
    return printable("\n".join(lines)) + "\n"


def threshold_for(ranking: Ranking, aim: str, wanted: float) -> Point | None:
    return (ranking.for_precision if aim == "precision" else ranking.for_recall)(wanted)


def render_threshold(aim: str, wanted: float, point: Point | None) -> str:
    if point is None:
        return f"No threshold gives a {aim} of {100 * wanted:g}.\n"
    return (
        f"For a {aim} of {100 * wanted:g}, tag with --min-score {point.min_score:g}: precision "
        f"{100 * point.precision:.2f}, recall {100 * point.recall:.2f}.\n"
    )


def _named(entity: Entity | None) -> str:
    return "nothing" if entity is None else f"{shorten(entity.text)} {entity.label}"
