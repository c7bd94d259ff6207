"""Label Studio's tasks (labelstud.io/guide/task_format): JSON and JSON-MIN in, predictions out."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import annotators
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.problems import NOT_ANNOTATED, NOT_ENTITIES, Kind
from laminer.formats.records.fields import items, member, meta_of, text_of, typed

PREDICTED = Kind("predictions", "They are read as its entities, though nobody has checked them.")
_MODEL_VERSION = "laminer"


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if isinstance(record.get("data"), dict) and "text" not in record:
        return True
    return "annotation_id" in record or _flat_key(record) is not None


def _flat_key(record: dict[str, Any]) -> str | None:
    """JSON-MIN lists the spans under the name that the project gave its labels."""
    for key, value in record.items():
        span = value[0] if isinstance(value, list) and value else None
        if isinstance(span, dict) and "labels" in span and "start" in span:
            return key
    return None


def read_record(record: Any, source: Source, options: ReadOptions) -> Document:
    data = typed(record, dict, "each task", source).get("data")
    if isinstance(data, dict):
        versions, key = _versions(record, source, options), None
    else:
        data, key = record, options.layer or _flat_key(record)
        results = [{"value": span, "from_name": key} for span in items(record, key or "", source)]
        version = annotators.Version(
            str(data.get("annotator")), _mentions(results, source, options)
        )
        versions = [version] if key or data.get("annotation_id") else []
    if not versions:
        options.problems.add(NOT_ANNOTATED, source, "the task was skipped or is not annotated yet")
    chosen = annotators.choose(versions, source, options)
    strings = [name for name, value in data.items() if isinstance(value, str) and name != "id"]
    text_key = None
    if options.column is None and "text" not in data and len(strings) == 1:
        text_key = strings[0]
    text = data[text_key] if text_key else text_of(data, source, options)
    return Document(
        text,
        place(text, chosen.mentions if chosen else [], source, options.problems, from_browser=True),
        id=data.get("id", record.get("id")),
        meta=meta_of(data, options, key, text_key, "annotation_id"),
        annotated=chosen is not None,
        source=source,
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
        if kind in ("hypertextlabels", "paragraphlabels"):
            raise LaminerError(
                f"{source}: the offsets of {kind} do not index one text. Only projects with a "
                "<Text> tag can be read."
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
            try:
                yield opening + json.dumps(_task(document), ensure_ascii=False)
            except TypeError as error:
                raise LaminerError(f"{document.place}: its meta is not JSON ({error}).") from None
            opening = ",\n"
    except LaminerError:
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
