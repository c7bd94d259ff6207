"""Pattern lists: a regular expression on each line, then a tab and its label.

Without labels, the file's name is the label: INVOICE.txt. Unlike in a phrase list, commas,
semicolons, quotes and spaces belong to the rule.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from laminer.errors import LaminerError, PathLike
from laminer.formats.io.inputs import read_lines

# A label after spaces, or after a spreadsheet's separator, where a tab was meant
_SEEMS_LABELLED = re.compile(r"\S(?: +|[,;])[A-Z][A-Z_]{2,}$")


def read_patterns(
    paths: Iterable[PathLike], encoding: str, check: Callable[[str], object]
) -> list[tuple[str, str]]:
    """Pairs of a pattern and its label. `check` raises a LaminerError for a bad pattern."""
    pairs = []
    for path in paths:
        lines = enumerate((line.rstrip("\r\n") for line in read_lines(path, encoding)), 1)
        rows = [(number, line.rstrip("\t").split("\t")) for number, line in lines if line.strip()]
        if not rows:
            raise LaminerError(f"{path} has no patterns. Write one on each line.")
        has_labels = any(len(cells) > 1 or _SEEMS_LABELLED.search(cells[0]) for _, cells in rows)
        for number, cells in rows:
            place = f"{path}, line {number}"
            pattern, *labels = cells if has_labels else [*cells, Path(path).name.split(".")[0]]
            if not pattern or len(labels) != 1 or not labels[0].strip():
                raise LaminerError(
                    f"{place}: write a pattern, one tab and its label. In a pattern, a tab is \\t."
                )
            try:
                check(pattern)
            except LaminerError as error:
                raise LaminerError(f"{place}: {error}") from None
            pairs.append((pattern, labels[0].strip()))
    return pairs
