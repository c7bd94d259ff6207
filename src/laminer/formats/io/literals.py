"""Python's literals as data. They are parsed, and never run."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from laminer.documents import Entity, Source
from laminer.errors import LaminerError

MAX_LITERAL = 10_000_000  # characters; Python's parser needs about a hundred bytes for each
_FAULTS = (SyntaxError, ValueError, TypeError, MemoryError, RecursionError, OverflowError)
_HOLDERS = (ast.Assign, ast.AnnAssign, ast.Expr)
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ARRAY_ITEM = re.compile(rf"{_STRING}|-?\d++")
_ARRAY = re.compile(rf"\[\s*+(?:(?:{_ARRAY_ITEM.pattern})\s*+)++\]")


def as_json(value: Any) -> Any:
    """With lists for tuples and Python's numbers for NumPy's, as JSON would give it."""
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(as_json, value))
    if isinstance(value, Entity):
        return [value.start, value.end, value.label]
    return as_json(value.tolist()) if isinstance(value, np.ndarray | np.generic) else value


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of unknown escapes, such as \d
        yield


def cell_value(cell: str) -> Any:
    """The list or dict that a cell spells as JSON, Python or NumPy prints it; otherwise None."""
    cell = cell.strip()
    if not cell.startswith(("[", "{")) or len(cell) > MAX_LITERAL:
        return None
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    if _ARRAY.fullmatch(cell):  # without commas, Python would join the strings
        cell = f"[{','.join(_ARRAY_ITEM.findall(cell))}]"
    try:
        with _quietly():
            return as_json(ast.literal_eval(cell))
    except _FAULTS:
        return None


def statements(text: str, name: str) -> Iterator[tuple[str, list[tuple[Any, Source]]]]:
    """Each literal that stands alone or is assigned, as its variable's name and its items."""
    line = 1
    try:
        with _quietly():
            module = ast.parse(text)
        for statement in module.body:
            value = statement.value if isinstance(statement, _HOLDERS) else None
            if not isinstance(value, ast.List | ast.Tuple | ast.Dict):
                continue
            nodes = [value] if isinstance(value, ast.Dict) or _is_one(value) else value.elts
            items = []
            for node in nodes:
                line = node.lineno
                items.append((as_json(ast.literal_eval(node)), Source(name, line)))
            names = (n.id for n in ast.walk(statement) if isinstance(n, ast.Name))
            yield next(names, ""), items
    except _FAULTS as error:
        cause = "it holds code, which Laminer does not run"
        if isinstance(error, SyntaxError):
            line, cause = error.lineno or line, error.msg
        elif isinstance(error, MemoryError | RecursionError):
            cause = "it is nested too deeply"
        raise LaminerError(
            f"{name}, line {line}: this is not a Python literal ({cause}). Mend it, or save the "
            "data with json.dump."
        ) from None


def _is_one(node: ast.List | ast.Tuple) -> bool:
    """Whether it is a text with its annotations, or one sentence of (token, tag) pairs."""
    return bool(node.elts) and (
        isinstance(node.elts[0], ast.Constant)
        or all(
            isinstance(pair, ast.List | ast.Tuple)
            and all(isinstance(part, ast.Constant) for part in pair.elts)
            for pair in node.elts
        )
    )
