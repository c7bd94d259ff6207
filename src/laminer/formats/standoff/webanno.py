"""WebAnno TSV 3, as WebAnno and INCEpTION export it. Offsets count UTF-16 units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from laminer.documents import MAX_CHARACTERS, Document, Source, too_long
from laminer.errors import LaminerError, shorten
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile
from laminer.formats.offsets import Mention, from_utf16, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ENTITIES, UNUSABLE
from laminer.formats.standoff.layers import Feature, entity_feature

_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,12})-(\d{1,12})\t")
_VALUE = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrfb\0-\x1f])")
_JAVA_ESCAPE = re.compile(r"\\(u+[0-9a-fA-F]{4}|->|.)")  # up to version 3.1
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}


class _Row(NamedTuple):
    start: int
    end: int
    fields: list[str]
    line: int


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    features: list[Feature] = []
    rows: list[_Row] = []
    pending: list[str] = []
    text, length, escape = [], 0, _ESCAPE
    for number, line in enumerate(file.lines(), 1):
        line, at = line.rstrip("\r\n"), Source(file.name, number)
        if match := _ROW.match(line):
            rows.append(_Row(int(match[2]), int(match[3]), line.split("\t"), number))
            if pending:  # what lay between two sentences is not stored
                if rows[-1].start > MAX_CHARACTERS:
                    raise too_long(str(at))
                sentence = "\n".join(pending)
                gap = rows[-1].start - length - (len(sentence) - len(sentence.lstrip()))
                text.append(("\n" + " " * gap)[: max(gap, 0)] + sentence)
                length += len(text[-1].encode("utf-16-le", "surrogatepass")) // 2
                pending = []
        elif line.startswith("#Text="):
            pending.append(_unescape(line.removeprefix("#Text=").rstrip("\t"), escape))
        elif line.startswith("#T_SP="):
            layer, *names = line.removeprefix("#T_SP=").rstrip().split("|")
            first = 3 + len(features)
            features += [Feature(layer, name, first + i) for i, name in enumerate(names or [""])]
        elif line.startswith("#FORMAT=") and "TSV 3" not in line:
            raise LaminerError(f"{at}: this is not WebAnno TSV 3. Export it in that format.")
        elif re.match(r"#FORMAT=.*TSV 3(?:\.[01])?\s*$", line):
            escape = _JAVA_ESCAPE
        elif line.startswith(("#T_RL=", "#T_CH=")):
            options.problems.add(NOT_ENTITIES, at, "a layer of relations or chains is left out")
        elif line.strip() and not line.startswith("#"):
            raise LaminerError(f"{at}: {shorten(line)} is no token, such as 1-1<tab>0-4<tab>Oslo.")
    yield _document("".join(text), rows, features, Source(file.name, 1), options)


def _unescape(value: str, escape: re.Pattern[str] = _ESCAPE) -> str:
    if "\\" not in value:
        return value
    value = escape.sub(
        lambda m: chr(int(m[1][-4:], 16)) if len(m[1]) > 4 else _CONTROLS.get(m[1], m[1]), value
    )
    # Java escapes an emoji as its two halves.
    return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _document(
    text: str, rows: list[_Row], features: list[Feature], source: Source, options: ReadOptions
) -> Document:
    feature, offset = entity_feature(features, source, options), from_utf16(text)
    spans: dict[object, dict[str, Mention]] = {}
    for start, end, fields, line in rows:
        start, end, at = offset(start), offset(end), Source(source.path, line)
        token = text[start:end]
        if token != fields[2] and token not in (
            _unescape(fields[2], e) for e in (_ESCAPE, _JAVA_ESCAPE)
        ):
            raise LaminerError(
                f"{at}: the token {shorten(fields[2])} has offsets where the #Text lines read "
                f"{shorten(text[start:end])}. Export the file again, and do not edit it."
            )
        if feature is None:
            continue
        if len(fields) <= features[-1].column or "" in fields[3 : features[-1].column + 1]:
            raise LaminerError(
                f"{at}: a layer's column is missing or empty. Export the file again."
            )
        cell = fields[feature.column].strip()
        for index, value in enumerate(_VALUE.findall(cell) if cell != "_" else ()):
            match = _NUMBERED.fullmatch(value)
            label, number = match.groups() if match else (value, None)
            label = "" if label == "*" else _unescape(label)
            parts = spans.setdefault(number or (line, index), {})
            # A span with an edge inside a token may be listed on the whole token before its part.
            parts[fields[0].partition(".")[0]] = Mention(start, end, label, line=line)
    mentions = []
    for first, *rest in (parts.values() for parts in spans.values()):
        mention = first._replace(end=rest[-1].end) if rest else first
        if mention.label and mention.start < mention.end:
            mentions.append(mention)
        else:
            at = Source(source.path, mention.line or 1)
            options.problems.add(UNUSABLE, at, "a span has no label or no width")
    entities = place(text, mentions, source, options.problems)
    return Document(text, entities, id=source.path, annotated=feature is not None, source=source)


def detect(file: InputFile, options: ReadOptions) -> bool:
    return any(line.startswith("#FORMAT=WebAnno") for line in file.head()[:3])


FORMAT = Format("webanno", read, detect=detect)
