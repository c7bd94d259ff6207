"""The records of a JSON file with their lines: one to a line, in an array, or pretty-printed."""

import json
import re
from collections.abc import Iterator

from laminer.documents import Source
from laminer.errors import LaminerError
from laminer.formats.columns import conll
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.options import ReadOptions
from laminer.formats.records.fields import Record

_SPACE = re.compile(r"\s*")


def detect(file: InputFile, options: ReadOptions) -> bool:
    head = "".join(file.head())
    first = head.lstrip().partition("\n")[0]
    if suffix(file.path) in conll.SUFFIXES:
        return False
    if re.match(r'\s*(?:\[\s*\{|\[\s*\[|\{\s*\n)\s*"', head):
        return True
    try:
        return first.startswith("{") and isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False


def read(file: InputFile, options: ReadOptions) -> Iterator[Record]:
    lines, first = file.lines(), True
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        source = Source(file.name, number)
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            goes_on = isinstance(error, json.JSONDecodeError) and error.pos >= len(line.rstrip())
            if first and goes_on:
                yield from _spread_records(line + "".join(lines), source)
                return
            options.problems.fail(source, _not_json(source, error))
            continue
        first = False
        if isinstance(record, list) and not (record and isinstance(record[0], str)):
            yield from ((item, source) for item in record)
        else:
            yield record, source


def _spread_records(text: str, start: Source) -> Iterator[Record]:
    """Values that take several lines each. An array stands for its items."""
    decoder, line, counted = json.JSONDecoder(), start.line, 0
    text = text.replace("\r\n", "\n").replace("\r", "\n")

    def after_space(position: int) -> int:
        return match.end() if (match := _SPACE.match(text, position)) else position

    position, in_array = after_space(0), False
    try:
        while position < len(text) or in_array:
            if text.startswith("]" if in_array else "[", position):
                position, in_array = after_space(position + 1), not in_array
                continue
            line, counted = line + text.count("\n", counted, position), position
            record, position = decoder.raw_decode(text, position)
            yield record, Source(start.path, line)
            position = after_space(position)
            if text.startswith(",", position):
                position = after_space(position + 1)
    except (ValueError, RecursionError) as error:
        line = start.line + error.lineno - 1 if isinstance(error, json.JSONDecodeError) else line
        raise _not_json(Source(start.path, line), error) from None


def _not_json(source: Source, error: Exception) -> LaminerError:
    cause = error.msg if isinstance(error, json.JSONDecodeError) else error
    return LaminerError(
        f"{source}: this is not JSON ({cause}). Mend it or, if it is cut off, export it again."
    )
