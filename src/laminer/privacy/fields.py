"""The texts in a table or in JSON, and where they lie in the file.

The readers in `formats` give values and forget the rest. Here the file is edited in place, so that
its quoting, spacing, key order, numbers and line ends stay as they are.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from laminer.errors import LaminerError
from laminer.privacy.edits import Edit, edited

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}:]|-?\d[\d.eE+-]*')
_JSON_ESCAPE = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u[0-9a-f]{4}|\\.")
_DOUBLED_QUOTE = re.compile('""')


@dataclass(frozen=True, slots=True)
class Field:
    """Plain text, which the file holds as it is."""

    start: int
    raw: str
    text: str
    heading: str = ""

    def in_file(self, edits: Sequence[Edit]) -> list[Edit]:
        """Edits of `text` as edits of the file."""
        return [Edit(self.start + start, self.start + end, text) for start, end, text in edits]

    def _replaced_whole(self, raw: str) -> list[Edit]:
        return [Edit(self.start, self.start + len(self.raw), raw)]

    def _in_quotes(self, edits: Sequence[Edit], escape: re.Pattern[str]) -> list[Edit]:
        """Each match of `escape` stands for one character of the text."""
        escapes = list(escape.finditer(self.raw, 1, len(self.raw) - 1)) if edits else []
        extra = list(accumulate((len(match[0]) - 1 for match in escapes), initial=0))
        places = [match.start() - 1 - before for match, before in zip(escapes, extra, strict=False)]

        def offset(index: int) -> int:
            return self.start + 1 + index + extra[bisect_left(places, index)]

        return [Edit(offset(start), offset(end), text) for start, end, text in edits]


@dataclass(frozen=True, slots=True)
class Cell(Field):
    delimiter: str = ","

    def in_file(self, edits: Sequence[Edit]) -> list[Edit]:
        if self.raw != self.text:
            doubled = [edit._replace(text=edit.text.replace('"', '""')) for edit in edits]
            return self._in_quotes(doubled, _DOUBLED_QUOTE)
        if any(sign in edit.text for edit in edits for sign in (self.delimiter, '"', "\n", "\r")):
            return self._replaced_whole('"' + edited(self.text, edits).replace('"', '""') + '"')
        return Field.in_file(self, edits)


@dataclass(frozen=True, slots=True)
class JsonValue(Field):
    def in_file(self, edits: Sequence[Edit]) -> list[Edit]:
        if edits and self.raw == self.text:  # a number becomes a string
            return self._replaced_whole(json.dumps(edited(self.text, edits)))
        escaped = [e._replace(text=json.dumps(e.text, ensure_ascii=False)[1:-1]) for e in edits]
        return self._in_quotes(escaped, _JSON_ESCAPE)


def table_rows(content: str, name: str, delimiter: str | None) -> list[list[Cell]]:
    """Without a `delimiter`, it is whichever the first line has most of."""
    position = int(content.startswith("\ufeff"))
    if hint := re.compile(r"sep=(.)\r?\n").match(content, position):  # for Excel
        delimiter, position = hint[1], hint.end()
    first_line = re.sub('"[^"]*"', "", content[position : position + 10_000].lstrip()).split("\n")[
        0
    ]
    delimiter = delimiter or max(",;\t|", key=first_line.count)
    ends = rf"{re.escape(delimiter)}\r\n"
    # A TSV file often has no quoting, so there a quote counts only if it encloses part of one line.
    inside = r'[^"\t\r\n]' if delimiter == "\t" and not _has_quoting(content) else '[^"]'
    cell = re.compile(rf'(?: *(?=")("(?:{inside}++|"")*+") *(?![^{ends}])|[^{ends}]*+)')
    rows: list[list[Cell]] = []
    while position < len(content):
        row: list[Cell] = []
        while match := cell.match(content, position):
            if match[1]:
                text = match[1][1:-1].replace('""', '"')
                row.append(Cell(match.start(1), match[1], text, delimiter=delimiter))
            elif match[0].startswith('"') and delimiter != "\t":
                line = content.count("\n", 0, position) + 1
                raise LaminerError(
                    f"{name}, line {line}: a quoted cell does not end where its quote does. Close "
                    "it, and double each quote inside it."
                )
            else:
                row.append(Cell(position, match[0], match[0], delimiter=delimiter))
            position = match.end() + 1
            if not content.startswith(delimiter, match.end()):
                position += content.startswith("\r\n", match.end())
                break
        if len(row) > 1 or row[0].raw.strip():
            rows.append(row)
    return rows


def _has_quoting(content: str) -> bool:
    """Whether every cell that starts with a quote is a well-formed quoted cell."""
    quoted = re.finditer(r'(?<![^\t\n])"(?:[^"]++|"")*+(")?(?(1)([\t\r\n]|\Z)?)', content)
    return all(match[2] is not None for match in quoted)


def table_fields(
    content: str, name: str, rows: list[list[Cell]], columns: Collection[str], has_headings: bool
) -> list[Field]:
    headings = [cell.text.strip() for cell in rows[0]] if rows and has_headings else []
    if rows:
        check_columns(name, columns, headings, "column")
    fields: list[Field] = []
    for row in rows[has_headings:]:
        # A stray delimiter shifts cells, and the chosen column's text would then stay visible.
        if columns and any(cell.text.strip() for cell in row[len(headings) :]):
            line = content.count("\n", 0, row[0].start) + 1
            raise LaminerError(
                f"{name}, line {line}: the row has {len(row)} cells and the heading "
                f"{len(headings)}. Quote the cell that holds a {row[0].delimiter!r}."
            )
        for index, cell in enumerate(row):
            heading = headings[index] if index < len(headings) else ""
            if cell.text and (not columns or heading in columns):
                fields.append(Cell(cell.start, cell.raw, cell.text, heading, cell.delimiter))
    return fields


def json_fields(content: str, name: str, keys: Collection[str]) -> list[Field]:
    """Strings and numbers at any depth. A key chooses all below it, and may be a path: a.b"""
    _check_json(content, name)
    fields: list[Field] = []
    is_chosen: dict[tuple[str, ...], bool] = {}
    seen: dict[str, None] = {}
    for token, path in _json_values(content):
        if path not in is_chosen:
            names = [*path, *(".".join(path[:n]) for n in range(2, len(path) + 1))]
            seen |= dict.fromkeys(names)
            is_chosen[path] = not keys or any(key in names for key in keys)
        if is_chosen[path] and token[0][0] not in "[{:":
            text = json.loads(token[0]) if token[0][0] == '"' else token[0]
            fields.append(JsonValue(token.start(), token[0], text, path[-1] if path else ""))
    if seen:
        check_columns(name, keys, list(seen), "key")
    return fields


def _json_values(content: str) -> Iterator[tuple[re.Match[str], tuple[str, ...]]]:
    """Each string, number and colon, with the keys that lead to it."""
    keys: list[str | None] = []  # one for each open object or list
    is_key = re.compile(r"\s*:").match
    for token in _JSON_TOKEN.finditer(content):
        if token[0] in "[{":
            keys.append(None)
        elif token[0] in "]}":
            keys.pop()
        elif is_key(content, token.end()):
            keys[-1] = json.loads(token[0])
        else:
            yield token, tuple(key for key in keys if key is not None)


def _check_json(content: str, name: str) -> None:
    decoder, space = json.JSONDecoder(parse_int=str), re.compile(r"[^\s\ufeff]")
    position = 0
    while value := space.search(content, position):
        try:
            position = decoder.raw_decode(content, value.start())[1]
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", content.count("\n", 0, value.start()) + 1)
            raise LaminerError(
                f"{name}, line {line}: this is not JSON ({getattr(error, 'msg', 'too deep')}). "
                "Mend it, or add --format text."
            ) from None


def check_columns(name: str, wanted: Collection[str], present: Sequence[str], kind: str) -> None:
    """A misspelt name would leave its column visible."""
    for column in wanted:
        if column not in present:
            listed = ", ".join(present)
            raise LaminerError(f"{name} has no {kind} {column!r}. It has {listed:.300}.")
