"""doccano's exports: spans as [start, end, label], or as objects with `start_offset`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import annotators
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, NOT_ENTITIES, PERHAPS_EMPTY, Kind
from laminer.formats.records.fields import member, meta_of, quote_in, text_of, typed
from laminer.formats.records.stated import stated_in

NUMBERED_LABEL = Kind("numbered-label", "Give the numbers names with --rename 1=PER.")
_PERHAPS_EMPTY = "the text has no entities, or is not annotated yet"
_KEYS = ("label", "labels", "entities", "annotations")


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    return _key(record, options) is not None


def holds_spans(record: dict[str, Any], key: str, options: ReadOptions) -> bool:
    first = record[key][0]
    if isinstance(first, dict):
        shaped = {"start_offset", "end_offset", "label"} <= first.keys()
    else:
        shaped = list(map(type, first[:2])) == [int, int] and list(map(type, first[2:4])) != [
            str,
            str,
        ]
    return shaped and _key(record, options) == key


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
        by_user[str(user)].append(
            quote_in(span, mention_of(span, source, options), text, source, options)
        )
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
        problems.add(PERHAPS_EMPTY, source, _PERHAPS_EMPTY)
        annotated = True
    for _ in record["relations"] if isinstance(record.get("relations"), list) else ():
        problems.add(NOT_ENTITIES, source, "a relation is left out")
    return Document(
        text,
        place(text, chosen.mentions if chosen else [], source, problems, from_browser=True),
        id=record.get("id"),
        meta=meta_of(record, options, key, "relations", *_other_layers(record, options)),
        annotated=annotated,
        source=source,
    )


def _other_layers(record: dict[str, Any], options: ReadOptions) -> list[str]:
    """The spans that --layer passed over would stand beside the chosen ones in an output."""
    return [key for key in _KEYS if options.layer and stated_in(record.get(key), first_only=True)]


def of_members(
    by_member: Mapping[str, Iterable[Document]], options: ReadOptions
) -> Iterator[Document]:
    """One document for each text of an export that has a file, with every text, for each member."""
    copies: defaultdict[tuple[str, str], dict[str, Document]] = defaultdict(dict)
    for member_name, documents in by_member.items():
        for document in documents:
            copies[str(document.id), document.text][member_name] = document
    for own in copies.values():
        # An empty list is no vote for "no entities": it is also what a member never opened.
        voters = {name: d for name, d in own.items() if d.entities or name == options.annotator}
        voters = voters or own
        versions = [
            annotators.Version(name, [Mention(e.start, e.end, e.label) for e in d.entities])
            for name, d in voters.items()
        ]
        first = next(iter(voters.values()))
        assert first.source
        if (chosen := annotators.choose(versions, first.source, options)) is None:
            yield replace(first, entities=(), annotated=False)
            continue
        if not chosen.mentions and not options.skip_empty:
            options.problems.add(PERHAPS_EMPTY, first.source, _PERHAPS_EMPTY)
        yield own[chosen.annotator]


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
