"""Token-per-line files as a grid: which lines are tokens, and where sentences start."""

import re
from array import array
from collections import Counter
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field

import numpy as np

from laminer.errors import LaminerError, shorten
from laminer.formats.columns.cells import Columns, Lines, Offsets
from laminer.formats.columns.token_table import Sentence
from laminer.text.schemes import has_prefix

DOCUMENT_MARK = "-DOCSTART-"
DOCUMENT_MARKS = (DOCUMENT_MARK, "# newdoc", "###MEDLINE:")
TOKEN_HEADINGS = ("token", "tokens", "word", "words", "form", "text")
TAG_HEADINGS = ("ner_tags", "ner_tag", "ner", "tag", "tags", "label", "labels", "bio", "iob")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SPREADSHEET_QUOTES = {'"' * 4, '","', '"O"'}
_ASSIGNMENT = re.compile(r"#\s*[\w.]+ = ")
_SPACES = re.compile("[ \t]+")


@dataclass
class Grid:
    columns: Sequence[list[str]] = field(default_factory=list)
    lines: MutableSequence[int] = field(default_factory=list)  # of each row
    sentences: list[Sentence] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    labels: frozenset[str] | None = None  # from a `# annotates = ` comment

    @property
    def first_row(self) -> list[str]:
        if isinstance(self.columns, Columns):
            return self.columns.first_row()
        return [column[0] for column in self.columns]


def is_tag(value: str) -> bool:
    return value == "O" or has_prefix(value)


def looks_like_columns(lines: Sequence[str]) -> bool:
    """Whether most of a file's first lines are short and hold a tag."""
    rows = [fields for line in lines if (fields := line.split()) and not line.startswith("#")]
    tags_first = all(is_tag(row[0]) for row in rows[1:-1])
    candidates = (row if len(row) == 2 or tags_first else row[1:] for row in rows if len(row) <= 12)
    tagged = sum(any(is_tag(value.strip('"')) for value in values) for values in candidates)
    # "Blood type O" and "Take I-95 north" are sentences, so a few lines prove nothing.
    plain_pairs = all(len(row) == 2 for row in rows) and any(row[1] == "O" for row in rows)
    convincing = len(rows) > 3 or "\t" in "".join(lines) or (plain_pairs and len(rows) > 1)
    return convincing and tagged > len(rows) / 2


def parse_grid(text: str, name: str) -> Grid:
    lines = Lines(text)
    # With tabs a token may hold spaces. Only most lines need them: marks often have spaces.
    head = lines.texts(np.arange(min(len(lines), 2000)))
    sample = [line for line in head if line.strip() and not line.startswith("#")]
    tabbed = sum("\t" in line.strip() for line in sample) > len(sample) / 2
    if sample and _is_heading(headings := _fields(sample[0], tabbed)):
        lines.ends[head.index(sample[0])] = lines.starts[head.index(sample[0])]
    else:
        headings = []
    grid, rows = _token_rows(lines, tabbed)
    if len(rows):
        grid.headings = [heading.strip('"') for heading in headings]
        grid.columns = lines.columns(rows, tabbed) or _transposed(
            [_fields(row, tabbed) for row in lines.texts(rows)], grid.lines, name
        )
        quotes = np.flatnonzero(lines.bytes == ord('"'))
        if tabbed and (np.diff(quotes) <= 2).any():  # as in each of _SPREADSHEET_QUOTES
            _undo_spreadsheet_quotes(grid.columns)
    return grid


def _is_heading(fields: list[str]) -> bool:
    names = [value.strip('"').lower() for value in fields]
    if any(map(is_tag, fields)):
        return False
    return names[-1] in TAG_HEADINGS or (
        any(name in TOKEN_HEADINGS for name in names) and any(n in TAG_HEADINGS for n in names)
    )


def _fields(line: str, tabbed: bool) -> list[str]:
    if tabbed and "\t" in line:
        cells = line.split("\t")
        return [cell.strip(" ") for cell in cells] if " " in line else cells
    return _SPACES.split(line.lstrip(" \t"))


def _token_rows(lines: Lines, tabbed: bool) -> tuple[Grid, Offsets]:
    grid, sentence, marked = Grid(), Sentence(0), False
    others: list[int] = []
    unusual = lines.unusual()
    for index, line in zip(unusual.tolist(), lines.texts(unusual), strict=True):
        n_rows = index - len(others)
        if not line or line.isspace() or line.startswith(DOCUMENT_MARKS):
            if n_rows > sentence.first:
                grid.sentences.append(sentence)
                sentence = Sentence(n_rows)
            if line.strip():
                marked = sentence.starts_document = True
                sentence.document_id = line.partition(" id = ")[2] or None
        elif line[0] != "#" or not _is_comment(line, tabbed, n_rows > sentence.first):
            continue
        elif line.startswith("# text = "):
            sentence.text = line.removeprefix("# text = ")
        elif line.startswith("# annotates = "):
            grid.labels = frozenset(map(str.strip, line.partition("=")[2].split(",")))
        others.append(index)
    if marked and grid.sentences:  # wherever a mark stands, even after the last sentence
        grid.sentences[0].starts_document = True
    rows = np.delete(np.arange(len(lines)), others)
    grid.lines = array("q", (rows + 1).astype(np.int64).tobytes())
    return grid, rows


def _is_comment(line: str, tabbed: bool, inside_sentence: bool) -> bool:
    """`#` and `#topic` are also tokens, told apart by the tag that follows them."""
    if _ASSIGNMENT.match(line):
        return True
    fields = _fields(line, tabbed)
    if len(fields) > 1 and is_tag(fields[-1]):
        return False
    return not inside_sentence and (fields[0].strip("#") == "" or len(fields) != 2)


def _transposed(rows: Sequence[Sequence[str]], lines: Sequence[int], name: str) -> list[list[str]]:
    [(usual, count)] = Counter(map(len, rows)).most_common(1)
    for row, number in zip(rows, lines, strict=True) if count < len(rows) else ():
        if len(row) != usual:
            raise LaminerError(
                f"{name}, line {number}: {shorten(' '.join(row))} has {len(row)} column(s) "
                f"where other lines have {usual}. Give every token the same columns, and "
                "separate them with tabs if a token holds a space."
            )
    return [[row[column] for row in rows] for column in range(usual)]


def _undo_spreadsheet_quotes(columns: Sequence[list[str]]) -> None:
    """A spreadsheet saves the token " as four of them, and never saves a quote that is alone."""
    quoted = {value for column in columns for value in set(column) if '"' in value}
    if quoted & _SPREADSHEET_QUOTES and all(map(_QUOTED.fullmatch, quoted)):
        for column in columns:
            column[:] = [v[1:-1].replace('""', '"') if '"' in v else v for v in column]
