"""How well hidden spans cover a text's personal data. Labels are ignored."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from laminer import Anonymizer, Document, Tagger

Spans = Iterable[tuple[int, int]]


def presidio_synth(corpora: Path) -> list[Document]:
    records = json.loads((corpora / "presidio-synth/synth_dataset_v2.json").read_text("utf-8"))
    return [
        Document(
            record["full_text"],
            [(s["start_position"], s["end_position"], s["entity_type"]) for s in record["spans"]],
        )
        for record in records
    ]


def tab(corpora: Path, split: str) -> list[Document]:
    """The items are the spans that identify someone, with DIRECT or QUASI as their label."""
    with gzip.open(corpora / f"tab/{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    return [
        Document(
            record["text"],
            [
                (e["start"], e["end"], e["identifier"])
                for e in record["entities"]
                if e["identifier"] != "NO_MASK"
            ],
        )
        for record in records
    ]


def scores(gold: Sequence[Document], hidden: Iterable[Spans]) -> dict:
    """In per cent. Recall is the share of items whose every letter and digit is hidden, and
    precision the share of hidden letters and digits that belong to an item.
    """
    items, found = Counter(), Counter()
    n_hidden = n_right = 0
    for document, spans in zip(gold, hidden, strict=True):
        covered = _offsets(document.text, spans)
        n_hidden += len(covered)
        n_right += len(
            covered & _offsets(document.text, ((e.start, e.end) for e in document.entities))
        )
        for item in document.entities:
            items[item.label] += 1
            found[item.label] += _offsets(document.text, [(item.start, item.end)]) <= covered
    recall, precision = found.total() / items.total(), n_right / max(n_hidden, 1)
    return {
        "recall": round(100 * recall, 1),
        "precision": round(100 * precision, 1),
        "f2": round(500 * precision * recall / (4 * precision + recall or 1), 1),
        "recall_by_label": {k: round(100 * found[k] / n, 1) for k, n in items.most_common()},
    }


def anonymizer_scores(tagger: Tagger, gold: list[Document], **options) -> dict:
    """Each text alone, as Presidio reads it: nothing is remembered from the others."""
    anonymizer = Anonymizer(tagger, **options)
    return scores(gold, ([(e.start, e.end) for e in anonymizer.find(d.text)] for d in gold))


def _offsets(text: str, spans: Spans) -> set[int]:
    return {
        offset for start, end in spans for offset in range(start, end) if text[offset].isalnum()
    }
