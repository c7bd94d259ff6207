"""Label Studio's tasks (labelstud.io/guide/task_format): JSON and JSON-MIN in, predictions out."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError, shorten
from laminer.formats import annotators, names
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.problems import NOT_ANNOTATED, NOT_ENTITIES, Kind
from laminer.formats.records.fields import Record, as_line, items, member, meta_of, text_of, typed

PREDICTED = Kind("predictions", "They are read as its entities, though nobody has checked them.")
_MODEL_VERSION = "laminer"
_OTHER_TAGS = ("hypertextlabels", "paragraphlabels")
_OWN_COLUMNS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time"}
_LINK = re.compile(
    r"(?:https?|s3|gs|azure-blob|file)://\S+|/data/(?:upload|local-files).*|/?(?:[\w.-]+/)+[\w.-]+\.txt"
)
_FILE = re.compile(r"^/data/|\.txt(?:\?|$)")


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if isinstance(record.get("data"), dict) and "text" not in record:
        return True
    return "annotation_id" in record or bool(flat_keys(record))


def flat_keys(record: dict[str, Any]) -> list[str]:
    """JSON-MIN and CSV list the spans under the name that the project gave each labels tag."""
    return [
        key
        for key, value in record.items()
        if isinstance(value, list)
        and value
        and isinstance(span := value[0], dict)
        and "start" in span
        and any(kind in span for kind in ("labels", *_OTHER_TAGS))
    ]


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    """A full export has a record for each task, and the others one for each annotation."""
    for is_task, group in groupby(records, lambda item: _task_id(item[0]) is None):
        tasks: Iterable[list[Record]] = ([item] for item in group)
        if not is_task:
            by_task: dict[str | None, list[Record]] = {}
            for item in group:
                by_task.setdefault(_task_id(item[0]), []).append(item)
            tasks = by_task.values()
        for rows in tasks:
            with options.problems.reading(rows[0][1]):
                yield _document(rows, options)


def _task_id(record: Any) -> str | None:
    if not isinstance(record, dict) or "annotator" not in record or record.get("id") in (None, ""):
        return None
    # Joined exports of several projects may use one id twice.
    return repr([record["id"], record.get(_text_key(record, None, None))])


def _document(rows: list[Record], options: ReadOptions) -> Document:
    record, source = rows[0]
    data, keys = typed(record, dict, "each task", source).get("data"), []
    if isinstance(data, dict):
        versions = _versions(record, source, options)
    else:
        data, keys = record, flat_keys(record)
        rows = sorted(rows, key=lambda row: str(row[0].get("updated_at") or ""))
        versions = [version for row in rows for version in _flat_version(*row, options)]
    if not versions:
        options.problems.add(NOT_ANNOTATED, source, "the task was skipped or is not annotated yet")
    chosen = annotators.choose(versions, source, options)
    mentions = chosen.mentions if chosen else []
    text_key = _text_key(data, options.column, mentions)
    text = data[text_key] if text_key else text_of(data, source, options)
    _refuse_link(text, mentions, source)
    return Document(
        text,
        place(text, mentions, source, options.problems, from_browser=True),
        id=data.get("id", record.get("id")),
        meta=meta_of(data, options, *keys, options.layer, text_key, "annotation_id"),
        annotated=chosen is not None,
        source=source,
    )


def _flat_version(row: Any, source: Source, options: ReadOptions) -> list[annotators.Version]:
    keys = flat_keys(row)
    results = [
        {
            "value": span,
            "from_name": key,
            "type": next((t for t in _OTHER_TAGS if t in span), "labels"),
        }
        for key in keys
        for span in items(row, key, source)
    ]
    who = row.get("annotator")
    who = who.get("email", who.get("id")) if isinstance(who, dict) else who
    version = annotators.Version(str(who), _mentions(results, source, options))
    return [version] if keys or row.get("annotation_id") else []


def _text_key(
    data: dict[str, Any], column: str | None, mentions: list[Mention] | None
) -> str | None:
    """A project may give its text any name. Of several strings, it is the one that is quoted."""
    if column or "text" in data:
        return None if mentions is not None else "text"
    strings = [k for k, v in data.items() if isinstance(v, str) and v and k not in _OWN_COLUMNS]
    for m in mentions[:1] if mentions and len(strings) > 1 else ():
        strings = [key for key in strings if data[key][m.start : m.end] == m.quote] or strings
    return strings[0] if len(strings) == 1 else names.find(strings, names.TEXT_NAMES)


def _refuse_link(text: str, mentions: list[Mention], source: Source) -> None:
    if not _LINK.fullmatch(text):
        return
    quoted = all(text[m.start : m.end] == m.quote for m in mentions)
    if not quoted or (not mentions and _FILE.search(text)):
        raise LaminerError(
            f"{source}: the task holds only the URL or path of its text, {shorten(text, 80)}. Put "
            "each file's content in its place, or import the texts themselves."
        )


def _versions(
    task: dict[str, Any], source: Source, options: ReadOptions
) -> list[annotators.Version]:
    """Drafts, cancelled annotations and a model's predictions are nobody's word on the text."""
    key = "completions" if "completions" in task else "annotations"  # before version 1
    given = [
        a for a in items(task, key, source) if not (a.get("was_cancelled") or a.get("skipped"))
    ]
    predictions = task["predictions"] if isinstance(task.get("predictions"), list) else []
    predictions = [prediction for prediction in predictions if isinstance(prediction, dict)]
    if options.annotator == "predictions":
        given = [prediction | {"completed_by": "predictions"} for prediction in predictions[-1:]]
    elif key not in task:  # a file for import, as written here: an export always has the key
        given = [p for p in predictions if p.get("model_version") == _MODEL_VERSION]
        if given:
            options.problems.add(PREDICTED, source, "the task has only pre-annotations")
    versions = []
    for annotation in sorted(given, key=lambda annotation: str(annotation.get("updated_at") or "")):
        who = annotation.get("completed_by")
        who = who.get("email", who.get("id")) if isinstance(who, dict) else who
        mentions = _mentions(items(annotation, "result", source), source, options)
        versions.append(
            annotators.Version(str(who), mentions, bool(annotation.get("ground_truth")))
        )
    return versions


def _mentions(results: list[dict[str, Any]], source: Source, options: ReadOptions) -> list[Mention]:
    mentions = []
    for result in results:
        kind, value = result.get("type", "labels"), result.get("value")
        is_span = kind == "labels" or (isinstance(value, dict) and {"start", "labels"} <= {*value})
        if kind in _OTHER_TAGS or (is_span and isinstance(value, dict) and "startOffset" in value):
            raise LaminerError(
                f"{source}: the offsets of HTML and of paragraphs do not index one text. Only "
                "projects with a <Text> tag can be read."
            )
        if not is_span or options.layer not in (None, result.get("from_name")):
            options.problems.add(NOT_ENTITIES, source, f"a result of type {kind} is left out")
            continue
        value = member(result, "value", dict, source)
        start, end = member(value, "start", int, source), member(value, "end", int, source)
        quote = value["text"] or None if isinstance(value.get("text"), str) else None
        score = result["score"] if isinstance(result.get("score"), int | float) else None
        if not (labels := typed(value.get("labels") or [], list, '"labels"', source)):
            options.problems.add(NOT_ENTITIES, source, "a region without a label is left out")
        for label in labels:
            mentions.append(Mention(start, end, typed(label, str, "a label", source), quote, score))
    return mentions


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """Tasks for Label Studio's named entity template, whose tags are named label and text."""
    opening = "[\n"
    try:
        for document in documents:
            yield opening + as_line(_task(document), document)
            opening = ",\n"
    except (LaminerError, KeyboardInterrupt, SystemExit):
        if opening == ",\n":  # so that the tasks before the fault can be imported
            yield "\n]\n"
        raise
    yield "\n]\n" if opening == ",\n" else "[]\n"


def _task(document: Document) -> dict[str, Any]:
    data = {**document.meta, "text": document.text}
    if document.id is not None:
        data["id"] = document.id
    if not document.annotated:
        return {"data": data}
    results = [
        {
            "id": f"e{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": e.start, "end": e.end, "text": e.text, "labels": [e.label]},
        }
        | ({} if e.score is None else {"score": e.score})
        for number, e in enumerate(document.entities, 1)
    ]
    prediction: dict[str, Any] = {"model_version": _MODEL_VERSION, "result": results}
    if scores := [entity.score for entity in document.entities if entity.score is not None]:
        prediction["score"] = min(scores)  # sorting by it brings doubtful tasks first
    return {"data": data, "predictions": [prediction]}
