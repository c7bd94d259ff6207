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
from laminer.formats.problems import NOT_ENTITIES, Kind

OTHER_LAYER = Kind("other-layer", "To read that one instead, name it with --layer.")
UNUSABLE = Kind("unusable-span", "It is left out. Give it a label and some text.")
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d+)-(\d+)\t")
_VALUE = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)\])?")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrfb])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_BUILT_IN = "de.tudarmstadt.ukp.dkpro.core.api."


class _Feature(NamedTuple):
    layer: str
    name: str
    column: int

    def __str__(self) -> str:
        return f"{self.layer.rpartition('.')[2]}.{self.name}".rstrip(".")


class _Row(NamedTuple):
    start: int
    end: int
    fields: list[str]
    line: int


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    features: list[_Feature] = []
    rows: list[_Row] = []
    pending: list[str] = []
    text, length = [], 0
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
                length += len(text[-1].encode("utf-16-le")) // 2
                pending = []
        elif line.startswith("#Text="):
            pending.append(_unescape(line.removeprefix("#Text=").rstrip("\t")))
        elif line.startswith("#T_SP="):
            layer, *names = line.removeprefix("#T_SP=").rstrip().split("|")
            first = 3 + len(features)
            features += [_Feature(layer, name, first + i) for i, name in enumerate(names or [""])]
        elif line.startswith("#FORMAT=") and "TSV 3" not in line:
            raise LaminerError(f"{at}: this is not WebAnno TSV 3. Export it in that format.")
        elif line.startswith(("#T_RL=", "#T_CH=")):
            options.problems.add(NOT_ENTITIES, at, "a layer of relations or chains is left out")
        elif line.strip() and not line.startswith("#"):
            raise LaminerError(f"{at}: {shorten(line)} is no token, such as 1-1<tab>0-4<tab>Oslo.")
    yield _document("".join(text), rows, features, Source(file.name, 1), options)


def _unescape(value: str) -> str:
    return _ESCAPE.sub(lambda m: _CONTROLS.get(m[1], m[1]), value) if "\\" in value else value


def _document(
    text: str, rows: list[_Row], features: list[_Feature], source: Source, options: ReadOptions
) -> Document:
    feature, offset = _entity_feature(features, source, options), from_utf16(text)
    spans: dict[object, dict[str, Mention]] = {}
    for start, end, fields, line in rows:
        start, end, at = offset(start), offset(end), Source(source.path, line)
        if text[start:end] not in (fields[2], _unescape(fields[2])):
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


def _entity_feature(
    features: list[_Feature], source: Source, options: ReadOptions
) -> _Feature | None:
    """The named entity layer or else the first custom one; its `value` or else its last feature."""
    if options.layer:
        wanted = options.layer
        layer = [f for f in features if wanted in (str(f), f.layer, str(f).partition(".")[0])]
        if not layer:
            names = ", ".join(map(str, features)) or "none"
            raise LaminerError(f"{source.path} has no layer {wanted!r}. It has {names}.")
    else:
        usable = [f for f in features if f.layer.endswith(".NamedEntity")]
        usable += [f for f in features if not f.layer.startswith(_BUILT_IN)]
        layer = [feature for feature in usable if feature.layer == usable[0].layer]
        for other in {f.layer: f for f in usable if f not in layer}.values():
            options.problems.add(OTHER_LAYER, source, f"the layer {other} is left out")
    return next((f for f in layer if f.name == "value"), layer[-1] if layer else None)


def detect(file: InputFile, options: ReadOptions) -> bool:
    return any(line.startswith("#FORMAT=WebAnno") for line in file.head()[:3])


FORMAT = Format("webanno", read, detect=detect)
