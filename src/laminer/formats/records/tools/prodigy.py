"""Prodigy's `db-out` (prodi.gy/docs/api-interfaces): a row per answer, and several for one text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from laminer.documents import Document, Source
from laminer.formats import annotators
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, Kind
from laminer.formats.records.fields import Record, items, member, meta_of, quote_in, text_of

REPLACED = Kind("answered-again", "The later answer was taken.")
_ANSWERS = {"accept": "accepted", "reject": "rejected", "ignore": "ignored"}


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if str(record.get("answer")) in _ANSWERS or "_input_hash" in record:
        return True
    spans = record.get("spans")
    return isinstance(spans, list) and all(isinstance(s, dict) and "label" in s for s in spans[:1])


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    by_text: defaultdict[str, list[Record]] = defaultdict(list)
    for record, source in records:
        with options.problems.reading(source):
            by_text[text_of(record, source, options)].append((record, source))
    for text, rows in by_text.items():
        with options.problems.reading(rows[0][1]):
            yield _document(text, rows, options)


def _document(text: str, rows: list[Record], options: ReadOptions) -> Document:
    # annotator -> task -> spans. Tasks add up, as when each label has a pass of its own.
    answers: defaultdict[str, dict[str, list[Mention]]] = defaultdict(dict)
    thorough = set()
    for record, source in rows:
        answer = str(record.get("answer", "accept" if "spans" in record else None))
        # Spans in a task that was never answered are only suggestions.
        if answer != "accept" or ("answer" not in record and "_input_hash" in record):
            state = _ANSWERS.get(str(record.get("answer")), "not answered")
            options.problems.add(NOT_ANNOTATED, source, f"the task was {state}")
            continue
        who = str(record.get("_annotator_id") or record.get("_session_id"))
        task, mentions = str(record.get("_task_hash")), _mentions(record, source, options)
        # Saying yes to one suggested span says nothing of the rest of the text.
        if record.get("_view_id") in ("ner", "spans"):
            task += str(mentions)
        else:
            thorough.add(who)
        if task in answers[who]:
            options.problems.add(REPLACED, source, "one annotator answered this task before")
        answers[who][task] = mentions
    versions = [
        annotators.Version(who, list({m[:3]: m for ms in tasks.values() for m in ms}.values()))
        for who, tasks in answers.items()
        if who in thorough or not thorough or who == options.annotator
    ]
    record, source = rows[0]
    chosen = annotators.choose(versions, source, options)
    return Document(
        text,
        place(text, chosen.mentions if chosen else [], source, options.problems, from_browser=True),
        id=record.get("id"),
        meta=meta_of(record, options, "spans", "answer"),
        annotated=chosen is not None,
        labels=frozenset() if chosen and chosen.annotator not in thorough else None,
        source=source,
    )


def _mentions(record: dict[str, Any], source: Source, options: ReadOptions) -> list[Mention]:
    def mention(span: dict[str, Any]) -> Mention:
        return Mention(
            member(span, "start", int, source),
            member(span, "end", int, source),
            member(span, "label", str, source),
            span["text"] if isinstance(span.get("text"), str) else None,
            line=source.line,
        )

    text = text_of(record, source, options)
    return [
        quote_in(span, mention(span), text, source, options)
        for span in items(record, "spans", source)
        if span.get("answer", "accept") == "accept"
    ]
