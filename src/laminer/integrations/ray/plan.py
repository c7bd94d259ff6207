"""Cutting the input into shards. The same input always gives the same shards, by the same names."""

import gzip
import hashlib
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, cast

import pyarrow as pa
import pyarrow.parquet as pq

from laminer.documents import MAX_CHARACTERS, too_long
from laminer.errors import LaminerError, file_errors

_FORMATS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
}
# Small shards keep a small cluster busy and lose little in a crash; large ones keep files few.
_SHARDS, _MIN_SHARD_BYTES, _MAX_SHARD_BYTES = 2000, 2**19, 2**26
_MAX_LINE_BYTES = 5 * MAX_CHARACTERS


@dataclass(frozen=True)
class Shard:
    name: str  # of its output, within the output folder
    path: str
    start: int  # bytes of JSON lines (after gzip), or rows of Parquet
    stop: int
    first: int  # the number of its first line or row
    checksum: int  # CRC-32 of those bytes, or of the whole Parquet file


class Plan(NamedTuple):
    format: str
    shards: list[Shard]
    digest: str  # of the input's content and how it was cut, wherever it lies


def make_plan(
    paths: Sequence[str], format: str | None, column: str, shard_bytes: int | None = None
) -> Plan:
    """This reads all the input once, so that a changed file cannot pass for the old one."""
    inputs = [found for path in paths for found in _files(Path(path), format)]
    if len(formats := {format or _format(file) for file, _ in inputs}) > 1:
        raise LaminerError("The input mixes JSON lines and Parquet. Tag each in a run of its own.")
    [format] = formats
    total = sum(file.stat().st_size for file, _ in inputs)
    size = shard_bytes or min(max(total // _SHARDS, _MIN_SHARD_BYTES), _MAX_SHARD_BYTES)
    cut = _cut_lines if format == "jsonl" else partial(_cut_rows, column=column)
    with ThreadPoolExecutor() as pool:
        pieces = list(pool.map(lambda file: list(cut(file, size)), [file for file, _ in inputs]))
    shards: list[Shard] = []
    digest = hashlib.sha256()
    for (file, folder), own in zip(inputs, pieces, strict=True):
        for start, stop, first, checksum in own:
            name = (folder / f"part-{len(shards):06}.{format}").as_posix()
            shards.append(Shard(name, str(file.absolute()), start, stop, first, checksum))
            digest.update(repr((name, start, stop, checksum)).encode())
    return Plan(format, shards, digest.hexdigest())


def _files(path: Path, format: str | None) -> list[tuple[Path, Path]]:
    """Each with its folder below `path`, which the output repeats: `year=2024` is a column."""
    if path.is_file():
        return [(path, Path())]
    if not path.is_dir():
        raise LaminerError(f"There is no file or folder {path}.")
    found = []
    for file in sorted(path.rglob("*")):
        below = file.relative_to(path)
        hidden = any(part.startswith((".", "_")) for part in below.parts)
        known = _FORMATS.get(_suffix(file))
        wanted = known is not None if format is None else known in (None, format)
        if wanted and not hidden and file.is_file():
            found.append((file, below.parent))
    if not found:
        raise LaminerError(
            f"{path} holds no .jsonl or .parquet file. For other names give --format."
        )
    return found


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _format(file: Path) -> str:
    if _suffix(file) not in _FORMATS:
        raise LaminerError(
            f"--ray reads JSON lines and Parquet, and the name {file} suggests neither. Give "
            "--format jsonl or --format parquet, or convert the file."
        )
    return _FORMATS[_suffix(file)]


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def read_errors(path: Path) -> Iterator[None]:
    try:
        with file_errors("read", path):
            yield
    except (EOFError, zlib.error, pa.ArrowException) as error:
        cause = str(error).strip().split("\n")[0].rstrip(".")
        raise LaminerError(f"{path} is cut off or damaged ({cause}). Copy it again.") from None


def _cut_lines(file: Path, size: int) -> Iterator[tuple[int, int, int, int]]:
    start, line = 0, 1
    with read_errors(file), open_bytes(file) as stream:
        while chunk := stream.read(size):
            if start == 0 and chunk.startswith((b"\xff\xfe", b"\xfe\xff")):
                raise LaminerError(f"{file} is UTF-16, which --ray cannot cut. Save it as UTF-8.")
            rest = stream.readline(_MAX_LINE_BYTES)
            if len(rest) == _MAX_LINE_BYTES:
                raise too_long(f"{file}, line {line + len(chunk.splitlines()) - 1}")
            chunk += rest
            yield start, start + len(chunk), line, zlib.crc32(chunk)
            start, line = start + len(chunk), line + len(chunk.splitlines())


def _cut_rows(file: Path, size: int, column: str) -> Iterator[tuple[int, int, int, int]]:
    checksum = 0
    with read_errors(file), file.open("rb") as stream:
        table = pq.ParquetFile(stream)
        _check_text_column(file, table.schema_arrow, column)
        metadata = table.metadata
        stream.seek(0)
        while chunk := stream.read(_MAX_SHARD_BYTES // 16):
            checksum = zlib.crc32(chunk, checksum)
    n_rows, groups = metadata.num_rows, map(metadata.row_group, range(metadata.num_row_groups))
    # Repeated texts are stored once, so a row counts as at least a short sentence.
    n_bytes = max(sum(group.total_byte_size for group in groups), 100 * n_rows, 1)
    step = max(size * n_rows // n_bytes, 1)
    for start in range(0, n_rows, step):
        yield start, min(start + step, n_rows), start + 1, checksum


def _check_text_column(file: Path, schema: pa.Schema, column: str) -> None:
    if schema.names.count(column) != 1:
        raise LaminerError(
            f'{file} needs one column "{column}". It has {", ".join(schema.names)}; name the one '
            "with the texts by --column."
        )
    kind = schema.field(column).type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        raise LaminerError(f'{file}: the column "{column}" holds {kind}. Cast it to string.')
