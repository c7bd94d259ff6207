"""Token-per-line files as a table: which lines are tokens, and which columns hold what."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from laminer.errors import LaminerError, shorten
from laminer.text.schemes import has_prefix

DOCUMENT_MARK = "-DOCSTART-"
DOCUMENT_MARKS = (DOCUMENT_MARK, "# newdoc", "###MEDLINE:")
_MISTYPED_TAG = re.compile(r"[-_0o]?|[BI]-|[BI]_.+|[bi]-.+")
_TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SPACES = re.compile("[ \t]+")
_HAN = re.compile("[\u4e00-\u9fff]")


@dataclass
class Block:
    """The lines of one sentence, split into fields."""

    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    starts_document: bool = False
    document_id: str | None = None
    text: str | None = None  # from a `# text = ` comment


@dataclass(frozen=True)
class Layout:
    token: int
    tags: tuple[int, ...]  # outermost layer first; none if the file has only tokens


def is_tag(value: str) -> bool:
    return value == "O" or has_prefix(value)


def looks_like_columns(lines: Sequence[str]) -> bool:
    """Whether most of a file's first lines are short and hold a tag."""
    rows = [fields for line in lines if (fields := line.split()) and not line.startswith("#")]
    candidates = (row if len(row) == 2 else row[1:] for row in rows if len(row) <= 12)
    tagged = sum(any(is_tag(value.strip('"')) for value in values) for values in candidates)
    # "Blood type O" and "Take I-95 north" are sentences, so a few lines prove nothing.
    plain_pairs = all(len(row) == 2 for row in rows) and any(row[1] == "O" for row in rows)
    convincing = len(rows) > 3 or "\t" in "".join(lines) or (plain_pairs and len(rows) > 1)
    return convincing and tagged > len(rows) / 2


def read_blocks(lines: Sequence[str], name: str) -> list[Block]:
    """The sentences of a file, all rows having one width."""
    # With tabs a token may hold spaces. Only most lines need them: marks often have spaces.
    sample = [line for line in lines[:2000] if line.strip() and not line.startswith("#")]
    tabbed = sum("\t" in line.strip() for line in sample) > len(sample) / 2
    blocks = [Block()]
    for number, line in enumerate(lines, 1):
        block = blocks[-1]
        line = line.rstrip(" \t\r\n")
        if tabbed and "\t" in line:
            fields = [value.strip(" ") for value in line.split("\t")]
        else:
            fields = _SPACES.split(line.lstrip(" \t"))
        mark = line.startswith(DOCUMENT_MARKS)
        if mark or not line.strip():
            if block.rows:
                blocks.append(block := Block())
            if mark:
                block.starts_document = True
                block.document_id = line.partition(" id = ")[2] or None
        elif line[0] == "#" and _is_comment(line, fields, inside_sentence=bool(block.rows)):
            if line.startswith("# text = "):
                block.text = line.removeprefix("# text = ")
        else:
            block.rows.append(fields)
            block.lines.append(number)
    # Wherever a mark stands, even after the last sentence, the file marks its documents.
    blocks[0].starts_document = any(block.starts_document for block in blocks)
    blocks = [block for block in blocks if block.rows]
    if tabbed:
        _undo_spreadsheet_quotes(blocks)
    if blocks and blocks[0].rows[0][-1].lower() in _TAG_HEADINGS:
        del blocks[0].rows[0], blocks[0].lines[0]
        blocks = [block for block in blocks if block.rows]
    _check_widths(blocks, name)
    return blocks


def _undo_spreadsheet_quotes(blocks: list[Block]) -> None:
    """A spreadsheet saves the token " as four of them, and never saves a quote that is alone."""
    quoted = {value for b in blocks for row in b.rows for value in row if '"' in value}
    if quoted & {'"' * 4, '","', '"O"'} and all(map(_QUOTED.fullmatch, quoted)):
        for row in (row for block in blocks for row in block.rows):
            row[:] = [value[1:-1].replace('""', '"') if '"' in value else value for value in row]


def _is_comment(line: str, fields: list[str], inside_sentence: bool) -> bool:
    """`#` and `#topic` are also tokens, told apart by the tag that follows them."""
    if re.match(r"#\s*[\w.]+ = ", line):
        return True
    if len(fields) > 1 and is_tag(fields[-1]):
        return False
    return not inside_sentence and (fields[0].strip("#") == "" or len(fields) != 2)


def _check_widths(blocks: list[Block], name: str) -> None:
    widths = Counter(len(row) for block in blocks for row in block.rows)
    if len(widths) < 2:
        return
    usual = widths.most_common(1)[0][0]
    for block in blocks:
        for row, number in zip(block.rows, block.lines, strict=True):
            if len(row) != usual:
                raise LaminerError(
                    f"{name}, line {number}: {shorten(' '.join(row))} has {len(row)} column(s) "
                    f"where other lines have {usual}. Give every token the same columns, and "
                    "separate them with tabs if a token holds a space."
                )


def find_layout(blocks: Sequence[Block], name: str) -> Layout:
    """The token is the first column, or the second after an index; tags are the last that fit."""
    width = len(blocks[0].rows[0])
    indexed = width > 2 and all(
        row[0] == str(position) for block in blocks for position, row in enumerate(block.rows, 1)
    )
    token = int(indexed)
    if width == 2 and _tags_come_first(blocks):
        return Layout(token=1, tags=(0,))
    values = {
        column: {row[column] for block in blocks for row in block.rows}
        for column in range(token + 1, width)
    }
    tagged = [column for column in values if any(map(is_tag, values[column]))]
    if not tagged:
        if width - token > 2:
            raise LaminerError(
                f"{name}: none of its {width} columns holds tags such as O and B-PER. "
                "If this is plain text, use --format text."
            )
        tagged = list(values)
    # Without an index, the column before the last holds phrase chunks and not an outer layer.
    layout = Layout(token, tuple(tagged if indexed else tagged[-1:]))
    for column in layout.tags:
        _check_tags(blocks, column, values[column], name)
    return layout


def _tags_come_first(blocks: Sequence[Block]) -> bool:
    rows = [row for block in blocks for row in block.rows]
    return all(is_tag(row[0]) for row in rows) and not all(is_tag(row[1]) for row in rows)


def _check_tags(blocks: Sequence[Block], column: int, tags: set[str], name: str) -> None:
    """Bare labels are a scheme of their own. Among prefixed tags they are slips, such as 0."""
    bare = {tag for tag in tags if not is_tag(tag)}
    wrong = {tag for tag in bare if _MISTYPED_TAG.fullmatch(tag)}
    if labels := {tag[2:] for tag in tags if has_prefix(tag)}:
        # A bare label that also occurs with a prefix, or is a word in capitals, is unambiguous.
        wrong = {t for t in bare - labels if not (len(t) > 1 and t.isalpha() and t.isupper())}
    for block in blocks if wrong else ():
        for row, number in zip(block.rows, block.lines, strict=True):
            if row[column] in wrong:
                raise LaminerError(
                    f"{name}, line {number}: {shorten(row[column])} is not a tag. Use the letter "
                    "O outside entities, and tags such as B-PER and I-PER inside them."
                )


def has_position_digits(words: Iterable[str]) -> bool:
    """Whether each token is a Chinese character followed by its position in a word, as in 京1."""
    distinct = set(words)
    return all(len(word) > 1 and word[-1].isdigit() for word in distinct) and (
        sum(bool(_HAN.match(word)) for word in distinct) > len(distinct) / 2
    )
