"""The records of a JSON file with their lines: one to a line, in an array, or pretty-printed."""

import json
import re
import textwrap
from collections.abc import Iterator

from laminer.documents import Source
from laminer.errors import LaminerError
from laminer.formats.columns import conll
from laminer.formats.io import literals
from laminer.formats.io.inputs import InputFile, suffix, with_plain_line_ends
from laminer.formats.options import ReadOptions
from laminer.formats.records.fields import Record, too_deep

_SPACE = re.compile(r"\s*")
_OPENING = re.compile(r'(?:(?:\[\s*+){1,3}[\[{]|\{[ \r]*+\n)\s*+"')
_LONG_LINE = 8000  # characters; such a record is known by its start
_LONG_RECORD = re.compile(r'\{\s*+"[^"\n]*+"\s*+:')
_LITERAL = r"""(?:\w++(?::[^=\n]++)?\s*+=\s*+)?(?:[\[({]\s*+(?:#.*+\s*+)*+)++u?['"](?!['"]{2})"""
_PREAMBLE = r"(?:(?:#|import |from ).*+\s*+)*+"
_ANNOTATION = re.compile(
    r"""['"](?:entities|spans)['"]: ?\[|['"][BI]-\w+['"][,)\]]|[(\[]\d+, ?\d+, ?u?['"]"""
)


def detect(file: InputFile, options: ReadOptions) -> bool:
    if suffix(file.path) in conll.SUFFIXES:
        return False
    if _OPENING.match(opening := file.opening()):
        return True
    first = next((line for line in file.head() if not line.isspace()), "")
    if len(first) > _LONG_LINE and _LONG_RECORD.match(opening):
        return True
    try:
        return opening.startswith("{") and isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False


def detect_literal(file: InputFile, options: ReadOptions) -> bool:
    opening = file.opening()
    # A script may have code before its data.
    script = re.compile(rf"(?m)^(?=\w+\s*+=\s*+\[\s*+[\[({{]){_LITERAL}")
    start = re.match(_PREAMBLE + _LITERAL, opening)
    start = start or (script.search(opening) if suffix(file.path) == ".py" else None)
    return bool(start and _ANNOTATION.search(opening, start.end() - 1))


def read(file: InputFile, options: ReadOptions) -> Iterator[Record]:
    may_be_python = file.is_regular and detect_literal(file, options)
    lines, first = enumerate(file.lines(), 1), True
    for number, line in lines:
        if line.isspace():
            continue
        source = Source(file.name, number)
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            goes_on = isinstance(error, json.JSONDecodeError) and error.pos >= len(line.rstrip())
            if first and may_be_python and (not goes_on or _is_python(file.opening())):
                yield from read_literal(file, options)
            elif first and goes_on and file.is_regular:
                yield from _spread_records(file.text(), Source(file.name, 1))
            elif first and goes_on:
                yield from _spread_records(line + "".join(rest for _, rest in lines), source)
            else:
                options.problems.fail(source, _not_json(source, error))
                continue
            return
        is_texts = first and isinstance(record, list) and set(map(type, record)) == {str}
        if is_texts and not all(rest.isspace() for _, rest in lines):
            raise LaminerError(f'{source}: write each line\'s list as {{"tokens": [...]}}.')
        first = False
        if isinstance(record, list) and (is_texts or not _is_one(record)):
            yield from ((item, source) for item in record)
        else:
            yield record, source


def _is_python(opening: str) -> bool:
    return bool(re.match(r"[\[{\s]*+[(']", opening))


def _is_one(record: list[object]) -> bool:
    """Whether a list is one text with its annotations, or one sentence of tagged tokens."""
    if record and isinstance(record[0], str):
        return True
    return bool(record) and all(isinstance(i, list) and set(map(type, i)) == {str} for i in record)


def read_literal(file: InputFile, options: ReadOptions) -> Iterator[Record]:
    """Python's spelling of the same. Lists that hold no annotations, as of labels, are left out."""

    def watch(chunks: Iterator[bytes]) -> Iterator[bytes]:
        size = 0
        for chunk in chunks:
            if (size := size + len(chunk)) > literals.MAX_LITERAL:
                raise LaminerError(
                    f"{file.name}: a Python literal may have at most {literals.MAX_LITERAL:,} "
                    "bytes. Save the data with json.dump."
                )
            yield chunk

    found = [
        (name, items)
        for name, items in literals.statements(textwrap.dedent(file.text(watch)), file.name)
        if not name or _ANNOTATION.search(str([record for record, _ in items[:100]]))
    ]
    if len(variables := list(dict.fromkeys(name for name, _ in found if name))) > 1:
        raise LaminerError(
            f"{file.name} holds several lists of texts ({', '.join(variables)}), which may be for "
            "training and for testing. Save each in a file of its own."
        )
    if not found:
        raise LaminerError(f"{file.name} has no list of annotated texts. For text: --format text")
    return (record for _, items in found for record in items)


def _spread_records(text: str, start: Source) -> Iterator[Record]:
    """Values that take several lines each. An array stands for its items."""
    decoder, line, counted = json.JSONDecoder(), start.line, 0
    text = with_plain_line_ends(text)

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
    if isinstance(error, RecursionError):
        return too_deep(source)
    cause = error.msg if isinstance(error, json.JSONDecodeError) else error
    return LaminerError(
        f"{source}: this is not JSON ({cause}). Mend it or, if it is cut off, export it again."
    )
