"""Token-per-line files as a grid: which lines are tokens, and where sentences start."""

import re
from array import array
from collections import Counter
from collections.abc import MutableSequence, Sequence
from dataclasses import dataclass, field

import numpy as np

from laminer.errors import LaminerError, shorten
from laminer.formats.columns.cells import Columns, Lines, Offsets
from laminer.formats.columns.tags import is_tag, is_tag_column
from laminer.formats.columns.token_table import Sentence
from laminer.formats.names import TAG_NAMES, TOKEN_NAMES, plain
from laminer.text.schemes import has_prefix

DOCUMENT_MARK = "-DOCSTART-"
DOCUMENT_MARKS = (DOCUMENT_MARK, "# newdoc", "###MEDLINE:")
_DOCUMENT_ID = re.compile(r"#\s*(?:\w+:)?doc(?:ument)?[_ ]?id\s*=\s*(.*)")
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SPREADSHEET_QUOTES = {'"' * 4, '","', '"O"'}
_ASSIGNMENT = re.compile(r"#\s*[\w.:-]+ =(?: |$)")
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


def looks_like_columns(lines: Sequence[str]) -> bool:
    """Whether most of a file's first lines are short and hold a tag."""
    rows = [fields for line in lines if (fields := line.split()) and not line.startswith("#")]
    tags_first = all(is_tag(row[0]) for row in rows[1:-1])
    candidates = (row if len(row) == 2 or tags_first else row[1:] for row in rows if len(row) <= 12)
    tagged = sum(any(is_tag(value.strip('"')) for value in values) for values in candidates)
    # "Blood type O" and "Take I-95 north" are sentences, so a few lines prove nothing.
    plain_pairs = all(len(row) == 2 for row in rows) and any(row[1] == "O" for row in rows)
    convincing = len(rows) > 3 or "\t" in "".join(lines) or (plain_pairs and len(rows) > 1)
    if convincing and tagged > len(rows) / 2:
        return True
    # Tags in another spelling only show in a column as a whole. A heading may stand above it.
    body = [row for row in rows[1:] if row[0] != DOCUMENT_MARK]
    widths = Counter(map(len, body))
    if (
        not convincing
        or len(body) < 2
        or not 1 < (width := max(widths, key=widths.__getitem__)) < 13
    ):
        return False
    body = [row for row in body if len(row) == width]
    if len(body) < 0.9 * widths.total():
        return False
    [(usual, count), *labels] = Counter(row[-1] for row in body).most_common()
    is_outside = usual in ("o", "0") and count > len(body) / 2
    if is_outside and labels and all(label.isupper() for label, _ in labels):
        return True
    return any(map(is_tag_column, zip(*body, strict=True)))


def parse_grid(text: str, name: str) -> Grid:
    lines = Lines(text)
    # With tabs a token may hold spaces. Only most lines need them: marks often have spaces.
    head = lines.texts(np.arange(min(len(lines), 2000)))
    sample = [line for line in head if line.strip() and not line.startswith("#")]
    tabbed = sum("\t" in line.strip() for line in sample) > len(sample) / 2
    if sample and _is_heading(headings := _fields(sample[0], tabbed)):
        lines.ends[head.index(sample[0])] = lines.starts[head.index(sample[0])]
    else:
        declared = next((line for line in head if line.startswith("# global.columns = ")), "")
        headings = declared.split()[3:]  # as in CoNLL-U Plus
    grid, rows = _token_rows(lines, tabbed)
    if len(rows):
        grid.headings = [heading.strip('"') for heading in headings]
        grid.columns = lines.columns(rows, tabbed) or _transposed(
            [_fields(row, tabbed) for row in lines.texts(rows)], grid.lines, name
        )
        quotes = np.flatnonzero(lines.bytes == ord('"'))
        if tabbed and (np.diff(quotes) <= 2).any():  # as in each of _SPREADSHEET_QUOTES
            undo_spreadsheet_quotes(grid.columns)
    return grid


def _is_heading(fields: list[str]) -> bool:
    names = list(map(plain, fields))
    if any(map(is_tag, fields)):
        return False
    return names[-1] in TAG_NAMES or (
        any(name in TOKEN_NAMES for name in names) and any(name in TAG_NAMES for name in names)
    )


def _fields(line: str, tabbed: bool) -> list[str]:
    if tabbed and "\t" in line:
        cells = line.split("\t")
        return [cell.strip(" ") for cell in cells] if " " in line else cells
    return _SPACES.split(line.lstrip(" \t"))


def _token_rows(lines: Lines, tabbed: bool) -> tuple[Grid, Offsets]:
    grid, sentence, marked = Grid(), Sentence(0), False
    others: list[int] = []
    last_id = None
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
        elif (match := _DOCUMENT_ID.match(line)) and match[1] != last_id:
            if n_rows > sentence.first:
                grid.sentences.append(sentence)
                sentence = Sentence(n_rows)
            marked = sentence.starts_document = True
            sentence.document_id = last_id = match[1]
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


def _with_whole_labels(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Between spaces, `B-Job Title` makes its row longer than those whose tag is O."""
    last = min(map(len, rows)) - 1
    longer = [row for row in rows if len(row) > last + 1]
    if not (last and longer and all(is_tag(row[last]) for row in rows[1:])):
        return rows
    if any(not has_prefix(row[last]) or any(map(is_tag, row[last + 1 :])) for row in longer):
        return rows
    return [[*row[:last], " ".join(row[last:])] for row in rows]


def _transposed(rows: Sequence[Sequence[str]], lines: Sequence[int], name: str) -> list[list[str]]:
    rows = _with_whole_labels(rows)
    [(usual, count)] = Counter(map(len, rows)).most_common(1)
    for row, number in zip(rows, lines, strict=True) if count < len(rows) else ():
        if len(row) != usual:
            raise LaminerError(
                f"{name}, line {number}: {shorten(' '.join(row))} has {len(row)} column(s) "
                f"where other lines have {usual}. Give every token the same columns, and "
                "separate them with tabs if a token holds a space."
            )
    return [[row[column] for row in rows] for column in range(usual)]


def undo_spreadsheet_quotes(columns: Sequence[list[str]]) -> None:
    """A spreadsheet saves the token " as four of them, and never saves a quote that is alone."""
    quoted = {value for column in columns for value in set(column) if '"' in value}
    if quoted & _SPREADSHEET_QUOTES and all(map(_QUOTED.fullmatch, quoted)):
        for column in columns:
            column[:] = [v[1:-1].replace('""', '"') if '"' in v else v for v in column]
