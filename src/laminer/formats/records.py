"""Records from JSON, Parquet or a table: each goes to the reader of the tool that it came from."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats import (
    doccano,
    dygie,
    hugging_face,
    json_records,
    jsonl,
    label_studio,
    prodigy,
    spacy_files,
)
from laminer.formats.files import InputFile
from laminer.formats.json_records import Record
from laminer.formats.options import ReadOptions

_ONE_BY_ONE: dict[str, Callable[[Any, Source, ReadOptions], Document]] = {
    "jsonl": jsonl.read_record,
    "doccano": doccano.read_record,
    "dygie": dygie.read_record,
    "label-studio": label_studio.read_record,
}
_TOGETHER: dict[str, Callable[[Iterable[Record], ReadOptions], Iterator[Document]]] = {
    "huggingface": hugging_face.read_records,
    "prodigy": prodigy.read_records,
    "spacy": spacy_files.read_records,
}


def read(file: InputFile, options: ReadOptions, shape: str | None = None) -> Iterator[Document]:
    return documents(json_records.read(file, options), options, shape)


def documents(
    records: Iterable[Record], options: ReadOptions, shape: str | None = None
) -> Iterator[Document]:
    for found, group in groupby(records, lambda item: shape or _shape(item[0], options)):
        if found in _ONE_BY_ONE:
            for record, source in group:
                try:
                    yield _ONE_BY_ONE[found](record, source, options)
                except LaminerError as error:
                    options.problems.fail(source, error)
        elif options.for_tagging:
            for item in group:
                yield from _TOGETHER[found]([item], options)
        else:
            yield from _TOGETHER[found](group, options)


def _shape(record: Any, options: ReadOptions) -> str:
    if not isinstance(record, dict):
        return "spacy" if isinstance(record, list) and len(record) == 2 else "jsonl"
    entities = record.get("entities")
    has_text = (options.column or "text") in record
    if "laminer" in record or (has_text and entities == [] and "relations" not in record):
        return "jsonl"
    if entities and has_text and not options.layer:
        return "doccano" if doccano.fits({"entities": entities}, options) else "jsonl"
    for shape, fits in (
        ("label-studio", label_studio.fits),
        ("prodigy", prodigy.fits),
        ("spacy", spacy_files.fits),
        ("dygie", dygie.fits),
        ("huggingface", hugging_face.fits),
        ("doccano", doccano.fits),
    ):
        if fits(record, options):
            return shape
    return "jsonl"
