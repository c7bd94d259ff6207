"""What a worker does with one shard: read it, tag it and put it in place."""

import hashlib
import json
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from laminer import formats
from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.io.outputs import encode
from laminer.formats.options import ReadOptions
from laminer.formats.records import dialects
from laminer.integrations.ray.batches import ENTITIES, BatchTagger, with_columns
from laminer.integrations.ray.output import Output
from laminer.integrations.ray.plan import Shard, open_bytes, read_errors
from laminer.store.folder import ModelFolder
from laminer.tagging.options import RULE_OPTIONS, TagOptions

MAX_ATTEMPTS = 4  # at one shard in one run; Ray Data itself would try without end
_QUOTED_BYTES = 1000  # of a bad record, in the errors file


@dataclass(frozen=True)
class Job:
    """What all shards of a run share."""

    model: str
    revision: str | None
    model_digest: str
    options: TagOptions
    device: str
    format: str
    encoding: str
    column: str | None
    input_digest: str

    @property
    def identity(self) -> dict[str, Any]:
        fields = self.options.to_dict()
        fields |= {name: _digest(fields[name]) for name in RULE_OPTIONS if fields[name]}
        flags = {f"--{name.replace('_', '-')}": value for name, value in fields.items()}
        return flags | {
            "the input": self.input_digest,
            "the model": self.model_digest,
            "--encoding": self.encoding,
            "--column": self.column,
        }


def model_digest(folder: ModelFolder) -> str:
    fields = {"labels", "token_rule", "temperature", "checksums"}
    return _digest(folder.manifest.model_dump(include=fields))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


@lru_cache(maxsize=1)  # Ray gives one process task after task
def tagger_for(job: Job) -> BatchTagger:
    if model_digest(ModelFolder.open(job.model, job.revision)) != job.model_digest:
        raise LaminerError(
            f"A node has another model under the name {job.model}. Give all nodes the same "
            "release of Laminer and the same model."
        )
    return BatchTagger(job.model, revision=job.revision, options=job.options, device=job.device)


def tag_shard(shard: Shard, job: Job, output: Output) -> None:
    output.check_shared(job.identity)
    if output.has(shard):  # its node was lost between the rename and the report
        return
    if output.count_attempt(shard) > MAX_ATTEMPTS:
        unit = "line" if job.format == "jsonl" else "row"
        raise LaminerError(
            f"The worker died {MAX_ATTEMPTS} times on {shard.name}, which starts at {shard.path}, "
            f"{unit} {shard.first}. Give the workers more memory, or remove its largest records."
        )
    started = time.process_time()
    errors: list[dict[str, Any]] = []
    receipt: dict[str, Any] = {"errors": errors}
    with output.writing(shard, receipt) as file:
        tag = _tag_lines if job.format == "jsonl" else _tag_rows
        receipt["documents"] = tag(shard, job, file, errors)
        receipt["cpu_milliseconds"] = round(1000 * (time.process_time() - started))


def _tag_lines(shard: Shard, job: Job, file: IO[bytes], errors: list[dict[str, Any]]) -> int:
    count = 0
    for line in formats.render(tagger_for(job).tag(_documents(shard, job, errors)), "jsonl"):
        file.write(encode(line))
        count += 1
    return count


def _documents(shard: Shard, job: Job, errors: list[dict[str, Any]]) -> Iterator[Document]:
    with read_errors(Path(shard.path)):
        try:
            stream = _stream(shard.path, job)
            stream.seek(shard.start)
            content = stream.read(shard.stop - shard.start)
        except BaseException:
            _stream.cache_clear()
            raise
    if zlib.crc32(content) != shard.checksum:
        raise _changed(shard)
    options = ReadOptions(column=job.column, for_tagging=True)
    for number, line in enumerate(content.splitlines(), shard.first):
        source = Source(shard.path, number)
        try:
            if (text := line.decode(job.encoding).removeprefix("\ufeff")).strip():
                yield from dialects.documents([(json.loads(text), source)], options)
            continue
        except UnicodeError:
            cause = f"this is not {job.encoding} text. Name the file's encoding with --encoding."
        except (ValueError, RecursionError) as error:
            cause = f"this is not JSON ({getattr(error, 'msg', error)}). Give one object a line."
        except LaminerError as error:
            cause = str(error).removeprefix(f"{source}: ")
        record = line[:_QUOTED_BYTES].decode(job.encoding, "replace")
        errors.append({"file": shard.path, "line": number, "error": cause, "record": record})


@lru_cache(maxsize=1)
def _stream(path: str, job: Job) -> IO[bytes]:
    """Kept open, because gzip seeks by unpacking, and a worker's next shard lies further on."""
    return open_bytes(Path(path))


def _tag_rows(shard: Shard, job: Job, file: IO[bytes], errors: list[dict[str, Any]]) -> int:
    table = _rows(shard)
    entities, causes = tagger_for(job).entities(table[job.column or "text"].to_pylist())
    for index, cause in enumerate(causes):
        if cause:
            error = {"file": shard.path, "row": shard.first + index, "error": cause}
            if "id" in table.column_names:
                id = table["id"][index].as_py()
                error["id"] = id if isinstance(id, int | None) else str(id)
            errors.append(error)
    table = with_columns(table, {ENTITIES: entities})
    if errors:  # by slices, as `filter` does not take every type of column
        bad = [index for index, cause in enumerate(causes) if cause]
        runs = zip([-1, *bad], [*bad, len(table)], strict=True)
        table = pa.concat_tables([table[before + 1 : stop] for before, stop in runs])
    pq.write_table(table, file)
    return len(table)


def _rows(shard: Shard) -> pa.Table:
    """A row group can be far larger than a shard, so it is read in batches."""
    pieces, position = [], 0
    with read_errors(Path(shard.path)), pq.ParquetFile(shard.path, buffer_size=2**20) as source:
        for group in range(source.num_row_groups):
            n_rows = source.metadata.row_group(group).num_rows
            if position + n_rows <= shard.start:
                position += n_rows
                continue
            for batch in source.iter_batches(1024, row_groups=[group], use_threads=False):
                if position + len(batch) > shard.start:
                    pieces.append(batch[max(shard.start - position, 0) : shard.stop - position])
                position += len(batch)
                if position >= shard.stop:
                    return pa.Table.from_batches(pieces)
    raise _changed(shard)


def _changed(shard: Shard) -> LaminerError:
    return LaminerError(f"{shard.path} changed during the run. Start again, into a new folder.")
