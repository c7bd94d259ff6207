"""Records from JSON, Parquet or a table: each goes to the reader of the tool that it came from."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import names, signs
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.losses import PARTIAL
from laminer.formats.options import ReadOptions
from laminer.formats.records import json_file, jsonl, shapes, spans
from laminer.formats.records.fields import SURVEYED, Record, look_ahead, too_deep
from laminer.formats.records.stated import TWEET_KEYS, stated_in
from laminer.formats.records.tools import (
    doccano,
    dygie,
    hugging_face,
    label_studio,
    prodigy,
    spacy_json,
)
from laminer.formats.standoff import bioc

_OUR_KEYS = {"id", "text", "entities"}


class Dialect(NamedTuple):
    read_one: Callable[[Any, Source, ReadOptions], Document] | None = None
    read_many: Callable[[Iterable[Record], ReadOptions], Iterator[Document]] | None = None


def _refuse_two_layers(record: Any, source: Source, options: ReadOptions) -> Document:
    keys = spans.holders(record, options)
    keys += [key for key in record if key not in keys and key == "label"]
    raise LaminerError(
        f"{source}: {' and '.join(map(repr, keys))} hold different entities; one may be a model's "
        f"older predictions. Name the right one with --layer, such as --layer {keys[-1]}."
    )


def _refuse_unknown(record: Any, source: Source, options: ReadOptions) -> Document:
    raise spans.unreadable(record, _unknown_shape(record) or "entities", source)


def _read_plain(
    record: Any, source: Source, options: ReadOptions, survey: spans.Survey
) -> Document:
    survey.n_plain += 1
    if survey.n_plain <= SURVEYED and not options.for_tagging:
        signs.check_record(record, source, options)
    return jsonl.read_record(record, source, options)


_DIALECTS = {
    "bioc": Dialect(read_many=bioc.read_records),
    "doccano": Dialect(doccano.read_record),
    "dygie": Dialect(dygie.read_record),
    "huggingface": Dialect(read_many=hugging_face.read_records),
    "jsonl": Dialect(jsonl.read_record),
    "label-studio": Dialect(read_many=label_studio.read_records),
    "prodigy": Dialect(read_many=prodigy.read_records),
    "spacy": Dialect(read_many=spacy_json.read_records),
    "two layers": Dialect(_refuse_two_layers),
    "unknown": Dialect(_refuse_unknown),
}


def read(file: InputFile, options: ReadOptions, dialect: str | None = None) -> Iterator[Document]:
    return documents(shapes.unwrapped(json_file.read(file, options), options), options, dialect)


def _read_literal(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    return documents(shapes.unwrapped(json_file.read_literal(file, options), options), options)


def documents(
    records: Iterable[Record], options: ReadOptions, dialect: str | None = None
) -> Iterator[Document]:
    survey = spans.Survey()
    if dialect is None:
        records = _surveyed(shapes.regular(records, options), survey, options)
    dialects = _DIALECTS | {
        "spans": Dialect(partial(spans.read_record, survey=survey)),
        "plain": Dialect(partial(_read_plain, survey=survey)),
    }
    for name, group in groupby(records, lambda item: dialect or _dialect(item[0], options, survey)):
        read_one, read_many = dialects[name]
        if read_one:
            for record, source in group:
                try:
                    yield read_one(record, source, options)
                except LaminerError as error:
                    options.problems.fail(source, error)
                except RecursionError:
                    options.problems.fail(source, too_deep(source))
        elif read_many:
            for part in ([item] for item in group) if options.for_tagging else [group]:
                yield from read_many(part, options)


def _surveyed(
    records: Iterator[Record], survey: spans.Survey, options: ReadOptions
) -> Iterator[Record]:
    """The same records, after a look at the first."""
    first, records = ([], records) if options.for_tagging else look_ahead(records)
    for record, _ in first:
        keys = spans.holders(record, options) if isinstance(record, dict) else []
        survey.keys.update(keys)
        if keys and _dialect(record, options, survey) == "spans":
            survey.add(record, keys[0], options)
    yield from records


def _dialect(record: Any, options: ReadOptions, survey: spans.Survey) -> str:
    if not isinstance(record, dict):
        return "spacy" if isinstance(record, list) and len(record) == 2 else "jsonl"
    if "laminer" in record or _is_plainly_ours(record, options):
        return "jsonl" if "entities" in record or "laminer" in record else "plain"
    if bioc.fits(record):
        return "bioc"
    has_text = (options.column or "text") in record
    if not (has_text and "entities" in record and not options.layer):
        if dygie.fits(record, options):
            return "dygie"
        if not has_text and isinstance(record.get("data"), dict):
            return "label-studio"
        if not has_text and spacy_json.fits(record, options):
            return "spacy"
        if not has_text and hugging_face.tag_key(record, options):
            return "huggingface"
    flat = label_studio.flat_keys(record)
    keys = spans.holders(record, options)
    if flat and set(keys) <= set(flat):
        return "label-studio"
    if keys:
        return _by_spans(record, keys, options, survey)
    return _without_spans(record, options, survey)


def _is_plainly_ours(record: dict[str, Any], options: ReadOptions) -> bool:
    """A short cut for the commonest record."""
    if options.layer or options.column or "text" not in record or record.keys() - _OUR_KEYS:
        return False
    listed = record.get("entities")
    return not listed or (isinstance(listed, list) and _is_our_span(listed[0]))


def _is_our_span(span: Any) -> bool:
    return isinstance(span, dict) and "start" in span and "end" in span and "label" in span


def _by_spans(
    record: dict[str, Any], keys: list[str], options: ReadOptions, survey: spans.Survey
) -> str:
    # An annotator who deletes all spans leaves an empty `label` beside the imported `entities`.
    emptied = keys == ["entities"] and record.get("label") == [] and "label" in survey.keys
    if len(keys) > 1 or emptied:
        found = [{span[:2] for span in stated_in(record[key]) or ()} for key in keys]
        agree = not emptied and all(other == found[0] for other in found)
        return "spans" if agree or options.for_tagging else "two layers"
    [key] = keys
    if (options.column or "text") not in record or not isinstance(record[key], list):
        return "spans"
    own = _is_our_span(record[key][0])
    if own and key == "spans" and ("answer" in record or "_input_hash" in record):
        return "prodigy"
    if spans.token_key(record, options):
        return "spans"
    if own:
        return {"entities": "jsonl", "spans": "prodigy", "ents": "spacy"}.get(key, "spans")
    return "doccano" if doccano.holds_spans(record, key, options) else "spans"


def _without_spans(record: dict[str, Any], options: ReadOptions, survey: spans.Survey) -> str:
    """For a record with tags, with no entities, with faulty ones, or with none of ours."""
    has_text = (options.column or "text") in record
    entities = record.get("entities")
    if hugging_face.tag_key(record, options):
        return "huggingface"
    if has_text and entities == [] and "relations" not in record and "annotation_id" not in record:
        return "jsonl"
    if has_text and entities and not options.layer:
        if isinstance(entities, str) and not options.for_tagging:
            return "unknown"
        faulty = not options.for_tagging and doccano.fits({"entities": entities}, options)
        return "doccano" if faulty else "jsonl"
    if label_studio.fits(record, options):
        return "label-studio"
    for name, reader in (("prodigy", prodigy), ("spacy", spacy_json), ("doccano", doccano)):
        if has_text and reader.fits(record, options):
            return name
    if not options.for_tagging and _unknown_shape(record) and options.layer in (None, *record):
        return "plain" if not has_text and signs.buried_spans(record) else "unknown"
    if spans.empty_holder(record, survey):
        return "spans"
    return "huggingface" if hugging_face.fits(record, options) else "plain"


def _unknown_shape(record: dict[str, Any]) -> str | None:
    """A key that is named for entities and has offsets somewhere within it."""

    def has_offsets(value: Any, depth: int) -> bool:
        if isinstance(value, dict) and not value.keys() & TWEET_KEYS:
            parts = list(value.values())
            if names.find(value, (*names.START_NAMES[:-1], *names.RANGE_NAMES)):
                return True
        else:
            parts = value if isinstance(value, list) else []
            if depth and list(map(type, parts[:2])) == [int, int]:
                return True
        return depth < 5 and any(has_offsets(part, depth + 1) for part in parts[:20])

    named = (k for k in record if names.plain(k) in names.SPANS_NAMES or "annotation" in k.lower())
    return next((key for key in named if has_offsets(record[key], 0)), None)


def _format(name: str, **more: Any) -> Format:
    return Format(name, partial(read, dialect=name), **more)


FORMATS = (
    Format("json", read, (".jsonl", ".ndjson", ".json"), json_file.detect),
    Format("python", _read_literal, detect=json_file.detect_literal),
    _format("jsonl", write=jsonl.write, output_suffixes=(".jsonl", ".ndjson", ".json")),
    _format(
        "label-studio",
        write=label_studio.write,
        output_suffixes=(".json",),
        lacks=("given tokens", PARTIAL),
        aliases=("labelstudio",),
    ),
    _format("dygie", aliases=("scierc",)),
    _format("huggingface", aliases=("hf",)),
    *map(_format, ["doccano", "prodigy", "spacy"]),
)
