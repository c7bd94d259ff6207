"""The records of a JSON file with their lines: one to a line, in an array, or pretty-printed."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from laminer.documents import Source
from laminer.errors import LaminerError, shorten
from laminer.formats.files import InputFile
from laminer.formats.options import ReadOptions

Record = tuple[Any, Source]
T = TypeVar("T")

_SPACE = re.compile(r"\s*")
_TYPE_NAMES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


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


def typed(value: Any, kind: type[T], what: str, source: Source) -> T:
    if type(value) is kind:
        return value
    if kind is int and (
        (isinstance(value, float) and value.is_integer())
        or (isinstance(value, str) and value.isdecimal())
    ):
        value = int(value)
    if not isinstance(value, kind) or isinstance(value, bool):
        found = "missing" if value is None else shorten(json.dumps(value, ensure_ascii=False))
        raise LaminerError(f"{source}: {what} must be {_TYPE_NAMES[kind]}, and is {found}.")
    return value


def member(record: Any, key: str, kind: type[T], source: Source) -> T:
    holder = typed(record, dict, f'what holds "{key}"', source)
    return typed(holder.get(key), kind, f'"{key}"', source)


def strings(value: Any, source: Source) -> list[str]:
    tokens = typed(value, list, "a sentence", source)
    for token in tokens if set(map(type, tokens)) != {str} else ():
        typed(token, str, "a token", source)
    return tokens


def items(record: Any, key: str, source: Source) -> list[dict[str, Any]]:
    """The objects listed under a key, which may be missing."""
    listed = typed(record, dict, "each record", source).get(key)
    listed = typed([] if listed is None else listed, list, f'"{key}"', source)
    return [typed(item, dict, f'each item of "{key}"', source) for item in listed]


def text_of(record: Any, source: Source, options: ReadOptions) -> str:
    key = options.column or "text"
    if isinstance(record, dict) and isinstance(text := record.get(key), str):
        return text
    keys = shorten(", ".join(record), 80) if isinstance(record, dict) else "none"
    raise LaminerError(
        f'{source}: each record must be an object with a string under "{key}". Its keys are '
        f"{keys}; add the text, or name its key with --column."
    )


def meta_of(record: dict[str, Any], options: ReadOptions, *used: str | None) -> dict[str, Any]:
    """The user's own keys. Annotations are not among them, as they would go stale."""
    own = {"id", "text", "entities", "laminer", options.column, *used}
    return {key: value for key, value in record.items() if key not in own}
