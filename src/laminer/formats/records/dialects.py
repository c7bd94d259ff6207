"""Records from JSON, Parquet or a table: each goes to the reader of the tool that it came from."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.losses import PARTIAL
from laminer.formats.options import ReadOptions
from laminer.formats.records import (
    doccano,
    dygie,
    hugging_face,
    json_file,
    jsonl,
    label_studio,
    prodigy,
    spacy_json,
)
from laminer.formats.records.fields import Record


class Dialect(NamedTuple):
    fits: Callable[[dict[str, Any], ReadOptions], bool]
    read_one: Callable[[Any, Source, ReadOptions], Document] | None = None
    read_many: Callable[[Iterable[Record], ReadOptions], Iterator[Document]] | None = None


# A record belongs to the first dialect that it fits.
_DIALECTS = {
    "label-studio": Dialect(label_studio.fits, label_studio.read_record),
    "prodigy": Dialect(prodigy.fits, read_many=prodigy.read_records),
    "spacy": Dialect(spacy_json.fits, read_many=spacy_json.read_records),
    "dygie": Dialect(dygie.fits, dygie.read_record),
    "huggingface": Dialect(hugging_face.fits, read_many=hugging_face.read_records),
    "doccano": Dialect(doccano.fits, doccano.read_record),
    "jsonl": Dialect(lambda *_: True, jsonl.read_record),
}


def read(file: InputFile, options: ReadOptions, dialect: str | None = None) -> Iterator[Document]:
    return documents(json_file.read(file, options), options, dialect)


def documents(
    records: Iterable[Record], options: ReadOptions, dialect: str | None = None
) -> Iterator[Document]:
    for name, group in groupby(records, lambda item: dialect or _dialect(item[0], options)):
        _, read_one, read_many = _DIALECTS[name]
        if read_one:
            for record, source in group:
                try:
                    yield read_one(record, source, options)
                except LaminerError as error:
                    options.problems.fail(source, error)
        elif read_many:
            for part in ([item] for item in group) if options.for_tagging else [group]:
                yield from read_many(part, options)


def _dialect(record: Any, options: ReadOptions) -> str:
    if not isinstance(record, dict):
        return "spacy" if isinstance(record, list) and len(record) == 2 else "jsonl"
    entities = record.get("entities")
    has_text = (options.column or "text") in record
    if "laminer" in record or (has_text and entities == [] and "relations" not in record):
        return "jsonl"
    if entities and has_text and not options.layer:
        return "doccano" if doccano.fits({"entities": entities}, options) else "jsonl"
    return next(name for name, dialect in _DIALECTS.items() if dialect.fits(record, options))


def _format(name: str, **more: Any) -> Format:
    return Format(name, partial(read, dialect=name), **more)


FORMATS = (
    Format("json", read, (".jsonl", ".ndjson", ".json"), json_file.detect),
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
