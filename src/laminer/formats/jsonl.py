"""The native format: one JSON object per line.

    {"id": ..., "text": ..., "entities": [{"start", "end", "label", "text", "score"}],
     "laminer": {"sentences": [[[start, end], ...], ...], "labels": [...]}}

Only `text` is required. Other keys are the user's and are kept.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from laminer.documents import Document, Entity, Source
from laminer.errors import LaminerError
from laminer.formats.options import ReadOptions

_OWN_KEYS = ("id", "text", "entities", "laminer")


class _Entity(BaseModel):
    start: int
    end: int
    label: str
    text: Any = None  # pydantic's strings refuse lone surrogates
    score: float | None = None


class _Reserved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sentences: tuple[tuple[tuple[int, int], ...], ...] | None = None
    labels: frozenset[str] | None = None


class _Annotations(BaseModel):
    entities: list[_Entity] | None = None
    laminer: _Reserved = _Reserved()


def read(lines: Iterable[str], name: str, options: ReadOptions) -> Iterator[Document]:
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield _document(line, Source(name, number))


def _document(line: str, source: Source) -> Document:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = error.msg if isinstance(error, json.JSONDecodeError) else error
        raise LaminerError(
            f"{source}: this is not JSON ({cause}). Each line must hold one whole object."
        ) from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise LaminerError(f'{source}: each line must be an object with a string under "text".')
    try:
        annotations = _Annotations.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        raise LaminerError(
            f"{source}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}. "
            'An entity looks like {"start": 0, "end": 4, "label": "LOC"}.'
        ) from None
    entities = tuple(
        Entity(item.start, item.end, item.label, text=str(item.text or ""), score=item.score)
        for item in annotations.entities or ()
    )
    return Document(
        record["text"],
        entities,
        id=record.get("id"),
        meta={key: value for key, value in record.items() if key not in _OWN_KEYS},
        sentences=annotations.laminer.sentences,
        annotated=annotations.entities is not None,
        labels=annotations.laminer.labels,
        source=source,
    )


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        try:
            yield json.dumps(_record(document), ensure_ascii=False) + "\n"
        except TypeError as error:
            raise LaminerError(f"{document.place}: its meta is not JSON ({error}).") from None


def _record(document: Document) -> dict[str, Any]:
    record: dict[str, Any] = {"id": document.id, "text": document.text}
    if document.annotated:
        record["entities"] = [
            {"start": e.start, "end": e.end, "label": e.label, "text": e.text, "score": e.score}
            for e in document.entities
        ]
    record |= {key: value for key, value in document.meta.items() if key not in _OWN_KEYS}
    reserved: dict[str, Any] = {}
    if document.sentences is not None:
        reserved["sentences"] = document.sentences
    if document.labels is not None:
        reserved["labels"] = sorted(document.labels)
    return record | {"laminer": reserved} if reserved else record
