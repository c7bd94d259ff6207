"""Anonymising and restoring files, so that each keeps its format, encoding and line ends."""

import codecs
import gzip
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.formats.io import inputs
from laminer.formats.io.outputs import refuse_read_only, replacing
from laminer.privacy.anonymizer import Anonymizer, Replaced
from laminer.privacy.edits import edited
from laminer.privacy.fields import Cell, Field, json_fields, table_fields, table_rows
from laminer.privacy.restoring import Restorer

Format = Literal["text", "csv", "tsv", "jsonl"]

FORMATS: dict[str, Format] = {
    ".csv": "csv",
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
# Codecs that keep the byte-order mark as a character, so that it is written back.
_MARKED = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class TextFile:
    name: str
    content: str
    format: Format = "text"
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: PathLike, format: Format | None, encoding: str, has_columns: bool) -> Self:
        name = inputs.display_name(path)
        inputs.refuse_unreadable(path)
        data = inputs.InputFile(path, encoding).bytes()
        try:
            encoding = _MARKED.get(data[:2]) or codecs.lookup(encoding).name.removesuffix("-sig")
            content = data.decode(encoding)
        except LookupError:
            raise LaminerError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise LaminerError(
                f"{name}, line {line}: this is not {encoding} text. If it is a text file, name "
                "its encoding with --encoding (cp1252, latin-1 and utf-16 are common)."
            ) from None
        if "\0" in content:
            raise LaminerError(f"{name} is not a text file. Export it as text, CSV or JSON lines.")
        format = format or FORMATS.get(inputs.suffix(path))
        if format is None and has_columns and not inputs.is_file(path):  # a pipe has no suffix
            format = "jsonl" if re.match(r"[\s\ufeff]*[\[{]", content) else "csv"
        return cls(name, content, format or "text", encoding)

    def encoded(self, content: str) -> bytes:
        try:
            is_json = self.format == "jsonl"  # where a lone surrogate has an escape
            return content.encode(
                self.encoding, "backslashreplace" if is_json else "surrogateescape"
            )
        except UnicodeEncodeError:
            raise LaminerError(
                f"{self.name}: a value cannot be written in {self.encoding}. Save it as UTF-8."
            ) from None

    def anonymized(
        self, anonymizer: Anonymizer, columns: Sequence[str]
    ) -> tuple[str, list[tuple[Field, Replaced]]]:
        """The new content, and what was replaced in each field."""
        rows = self._rows()
        has_headings = bool(columns or not rows or not _is_data(rows[0], anonymizer))
        fields = self._fields(rows, columns, has_headings)
        content, replaced = anonymizer._anonymize_fields(self.content, fields)
        return content, list(zip(fields, replaced, strict=True))

    def restored(self, restorer: Restorer, columns: Sequence[str]) -> str:
        undo = restorer.key.spellings(self.content)
        if undo is not None and not columns:
            return edited(self.content, undo)
        fields = self._fields(self._rows(), columns, has_headings=bool(columns))
        if undo is None:
            undo = [edit for f in fields for edit in f.in_file(restorer.edits(f.text))]
            return edited(self.content, undo)
        bounds = [bound for f in fields for bound in (f.start, f.start + len(f.raw))]
        return edited(self.content, [e for e in undo if bisect_right(bounds, e.start) % 2])

    def _rows(self) -> list[list[Cell]]:
        if self.format not in ("csv", "tsv"):
            return []
        return table_rows(self.content, self.name, "\t" if self.format == "tsv" else None)

    def _fields(
        self, rows: list[list[Cell]], columns: Sequence[str], has_headings: bool
    ) -> list[Field]:
        if self.format == "text":
            return [Field(0, self.content, self.content)]
        if self.format == "jsonl":
            return json_fields(self.content, self.name, columns)
        return table_fields(self.content, self.name, rows, columns, has_headings)


def _is_data(row: Sequence[Cell], anonymizer: Anonymizer) -> bool:
    """Whether a table lacks headings, so that its first row must be anonymised too."""
    texts = [cell.text for cell in row]
    if any(re.search(r"@\w|\d{5}|\d[-/. ]\d+[-/. ]\d|^\d{1,3}$", text) for text in texts):
        return True
    return any(
        item.label in ("PERSON", "ADDRESS") and " " in item.text and (item.score or 1) > 0.8
        for item in anonymizer.find(", ".join(texts))
    )


def write_bytes(data: bytes, path: Path) -> None:
    refuse_read_only(path)
    data = gzip.compress(data, mtime=0) if inputs.is_gzip(path) else data
    with file_errors("write", path):
        if path.exists() and not path.is_file():  # a device or a pipe
            path.write_bytes(data)
        else:
            with replacing(path.resolve()) as stream:
                stream.write(data)
