"""doccano's exports: spans as [start, end, label], or as objects with `start_offset`."""

from collections import defaultdict
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import annotators
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, NOT_ENTITIES, PERHAPS_EMPTY, Kind
from laminer.formats.records.fields import member, meta_of, text_of, typed

NUMBERED_LABEL = Kind("numbered-label", "Give the numbers names with --rename 1=PER.")
_KEYS = ("label", "labels", "entities", "annotations")


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    return _key(record, options) is not None


def _key(record: dict[str, Any], options: ReadOptions) -> str | None:
    """Where the spans are. The same keys also hold the categories of whole texts."""
    lists = [
        key
        for key in ([options.layer] if options.layer else _KEYS)
        if isinstance(record.get(key), list)
    ]
    for key in lists:
        for span in record[key][:1]:
            if isinstance(span, list) or (isinstance(span, dict) and "start_offset" in span):
                return key
    return next((key for key in lists if not record[key]), None)


def read_record(record: Any, source: Source, options: ReadOptions) -> Document:
    text, problems = text_of(record, source, options), options.problems
    key = _key(record, options)
    by_user: defaultdict[str, list[Mention]] = defaultdict(list)
    for span in record[key] if key else ():
        user = span.get("user") if isinstance(span, dict) else None
        by_user[str(user)].append(mention_of(span, source, options))
    versions = [annotators.Version(*item) for item in by_user.items()]
    if list(by_user) == ["None"]:
        chosen: annotators.Version | None = versions[0]
    else:
        chosen = annotators.choose(versions, source, options)
    annotated = chosen is not None
    if not versions and record.get("annotation_approver"):
        annotated = True
    elif not versions and (key is None or "annotation_approver" in record):
        problems.add(NOT_ANNOTATED, source, "the text has no spans, and nobody approved it")
    elif not versions and not options.skip_empty:
        problems.add(PERHAPS_EMPTY, source, "the text has no entities, or is not annotated yet")
        annotated = True
    for _ in record["relations"] if isinstance(record.get("relations"), list) else ():
        problems.add(NOT_ENTITIES, source, "a relation is left out")
    return Document(
        text,
        place(text, chosen.mentions if chosen else [], source, problems, from_browser=True),
        id=record.get("id"),
        meta=meta_of(record, options, key, "relations"),
        annotated=annotated,
        source=source,
    )


def mention_of(span: Any, source: Source, options: ReadOptions) -> Mention:
    if isinstance(span, dict):
        keys = ("start", "end") if "start" in span else ("start_offset", "end_offset")
        edges = [member(span, key, int, source) for key in keys]
        span = [*edges, span.get("label")]
    if not isinstance(span, list) or len(span) < 3:
        raise LaminerError(f'{source}: {span!r:.40} is no span. One looks like [0, 4, "LOC"].')
    start, end = typed(span[0], int, "an offset", source), typed(span[1], int, "an offset", source)
    if type(label := span[2]) is int:
        if str(label) not in (options.rename or {}):
            options.problems.add(NUMBERED_LABEL, source, f"the label {label} is only a number")
        label = str(label)
    return Mention(start, end, typed(label, str, "a label", source))
