"""Parquet: tokens and tags as Hugging Face stores them, spans, or a column of texts."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError, needs_extra
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NO_TEXT
from laminer.formats.records import dialects
from laminer.formats.records.fields import Record
from laminer.formats.records.tools import hugging_face


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    with needs_extra("parquet"):
        import pyarrow
        import pyarrow.parquet

    seekable = Path(file.path).is_file() and not file.name.lower().endswith(".gz")
    try:
        with pyarrow.parquet.ParquetFile(
            Path(file.path) if seekable else pyarrow.BufferReader(file.bytes())
        ) as table:
            described = json.loads((table.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            names = options.tag_names or hugging_face.names_in(described.get("info"), options.layer)
            options = dataclasses.replace(options, tag_names=names)
            yield from dialects.documents(_rows(table, file.name, options), options)
    except (pyarrow.ArrowException, OSError) as error:
        raise LaminerError(f"Cannot read {file.name} as Parquet: {error}") from None


def _rows(table: Any, name: str, options: ReadOptions) -> Iterator[Record]:
    key, number = options.column or "text", 0
    foreign = [
        column.name
        for column in table.schema_arrow
        if any(
            kind in str(column.type) for kind in ("date", "time", "duration", "decimal", "binary")
        )
    ]
    for batch in table.iter_batches(1024):
        for row in batch.to_pylist():
            number += 1
            source = Source(name, number, "row")
            for column in foreign:  # other keys are written back as JSON
                row[column] = json.loads(json.dumps(row[column], default=str))
            if row.get(key, "") is None:
                options.problems.add(NO_TEXT, source, f"{key} is null")
                row[key] = ""
            yield row, source


FORMAT = Format("parquet", read, (".parquet",))
