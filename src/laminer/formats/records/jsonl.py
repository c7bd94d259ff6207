"""The native format: one JSON object per line.

    {"id": ..., "text": ..., "entities": [{"start", "end", "label", "text", "score"}],
     "laminer": {"sentences": [[[start, end], ...], ...], "labels": [...]}}

Only `text` is required. Other keys are the user's and are kept.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from laminer.documents import Document, Entity, Source
from laminer.errors import LaminerError
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.records.fields import as_line, meta_of, quote_in, text_of
from laminer.formats.records.stated import TWEET_KEYS

_OWN_KEYS = ("id", "text", "entities", "laminer")
_FOREIGN_KEY = "source_entities"  # for a record's own `entities`, as a tweet has them
_DOTTED_KEYS = {"laminer.sentences": "sentences", "laminer.labels": "labels"}  # as tables flatten


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)  # a command that reads no JSON starts sooner


class _Entity(_Model):
    start: int
    end: int
    label: str
    text: Any = None  # pydantic's strings refuse lone surrogates
    score: float | None = None


class _Reserved(_Model):
    model_config = ConfigDict(extra="forbid", frozen=True)  # frozen, or each record copies it

    sentences: tuple[tuple[tuple[int, int], ...], ...] | None = None
    labels: frozenset[str] | None = None


class _Annotations(_Model):
    entities: list[_Entity] | None = None
    laminer: _Reserved = _Reserved.model_construct()


def read_record(record: Any, source: Source, options: ReadOptions) -> Document:
    text = text_of(record, source, options)
    if dotted := {name: record[key] for key, name in _DOTTED_KEYS.items() if key in record}:
        record = {"laminer": dotted} | {k: v for k, v in record.items() if k not in _DOTTED_KEYS}
    if _is_foreign(record.get("entities"), options):
        record = {_FOREIGN_KEY if key == "entities" else key: v for key, v in record.items()}
    try:
        annotations = _Annotations.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        raise LaminerError(
            f"{source}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}. "
            'An entity looks like {"start": 0, "end": 4, "label": "LOC"}.'
        ) from None
    mentions = [
        Mention(item.start, item.end, item.label, str(item.text or "") or None, item.score)
        for item in annotations.entities or ()
    ]
    if not options.for_tagging:
        spans = zip(record.get("entities") or (), mentions, strict=True)
        mentions = [quote_in(span, mention, text, source, options) for span, mention in spans]
    labels = annotations.laminer.labels
    return Document(
        text,
        place(text, mentions, source, options.problems),
        id=record.get("id"),
        meta=meta_of(record, options),
        sentences=annotations.laminer.sentences,
        annotated=annotations.entities is not None,
        labels=labels and frozenset(map(str.strip, labels)),
        source=source,
    )


def _is_foreign(entities: Any, options: ReadOptions) -> bool:
    """Whether `entities` means something else here. Only tagging can do without it."""
    if isinstance(entities, dict) and entities.keys() & TWEET_KEYS:
        return True
    if entities is None or not options.for_tagging:
        return False
    return not isinstance(entities, list) or not all(
        isinstance(item, dict) and {"start", "end"} <= item.keys() for item in entities
    )


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    for document in documents:
        yield as_line(_record(document), document) + "\n"


def entity_to_json(entity: Entity, *, score: bool = True) -> dict[str, Any]:
    """An entity as all of Laminer's JSON shows it."""
    fields = {"start": entity.start, "end": entity.end, "label": entity.label, "text": entity.text}
    if score:
        fields["score"] = entity.score
    return fields


def _record(document: Document) -> dict[str, Any]:
    record: dict[str, Any] = {"id": document.id, "text": document.text}
    if document.annotated:
        record["entities"] = list(map(entity_to_json, document.entities))
    record |= {key: value for key, value in document.meta.items() if key not in _OWN_KEYS}
    reserved: dict[str, Any] = {}
    if document.sentences is not None:
        reserved["sentences"] = document.sentences
    if document.labels is not None:
        reserved["labels"] = sorted(document.labels)
    return record | {"laminer": reserved} if reserved else record
