"""Which columns of a grid hold the tokens and the tags."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from laminer.errors import LaminerError, shorten
from laminer.formats.columns.grid import TAG_HEADINGS, TOKEN_HEADINGS, Grid, is_tag
from laminer.formats.options import ReadOptions
from laminer.text.schemes import has_prefix

_MISTYPED_TAG = re.compile(r"[-_0o]?|[BI]-|[BI]_.+|[bi]-.+")
_PHRASE_CHUNK = re.compile(r"O|.-(?:[NVP][PC]|AD[JV]P|SBAR|PRT|CONJP|INTJ|LST|UCP)")
_HAN = re.compile("[\u4e00-\u9fff]")


def words_and_tags(
    grid: Grid, name: str, options: ReadOptions
) -> tuple[list[str], list[list[str]]]:
    """The tokens, and each layer of tags, outermost first; none if the file has only tokens."""
    columns = grid.columns
    values = cache(lambda column: set(columns[column]))
    token = _named(grid, options.column, TOKEN_HEADINGS, name)
    tag = _named(grid, options.layer, TAG_HEADINGS, name)
    if tag is None and token != 0 and len(columns) > 1 and _tags_come_first(columns):
        tag = 0
    index = _index_column(grid)
    if token is None:
        token = index + 1 if index is not None else int(tag == 0 or _numbers_sentences(grid))
        if index is None and len(columns) > 2 and _mostly_counts(columns[token][:1000]):
            raise LaminerError(
                f"{name}: column {token + 1} seems to number the tokens, but not on every line. "
                "Mend those lines, or give the number of the tokens' column with --column."
            )
    if tag is not None:
        layers = [tag]
    else:
        after = range(token + 1, len(columns))
        tagged = (column for column in reversed(after) if any(map(is_tag, values(column))))
        if index is not None:
            layers = sorted(tagged)
        elif (last := next(tagged, None)) is None:
            layers = []
        elif values(last) != {"O"} and all(map(_PHRASE_CHUNK.fullmatch, values(last))):
            others = (c for c in tagged if not all(map(_PHRASE_CHUNK.fullmatch, values(c))))
            layers = [next(others, last)]
        else:  # without an index, the column before holds phrase chunks and not an outer layer
            layers = [last]
        if not layers and len(after) > 1:
            raise LaminerError(
                f"{name}: none of its {len(columns)} columns holds tags such as O and B-PER. "
                "Name the column with --layer or, if this is plain text, use --format text."
            )
        layers = layers or list(after)
    if not any(columns[token]):
        raise LaminerError(f"{name}: column {token + 1} is empty. Name the tokens' with --column.")
    if options.column is None and _are_tags(set(columns[token][:1000])):
        raise LaminerError(
            f"{name}: column {token + 1} holds tags where the tokens should be. Add the tokens, or "
            "give the number of their column with --column."
        )
    tags = [columns[column] for column in layers]
    return columns[token], [checked_tags(t, grid.lines, name, options.tag_names) for t in tags]


def _named(grid: Grid, wanted: str | None, usual: Sequence[str], name: str) -> int | None:
    """A column by the user's heading or number, or else by one of the usual headings."""
    width = len(grid.columns)
    headings = [h.lower() for h in grid.headings] if len(grid.headings) == width else []
    if wanted is None:
        return next((headings.index(heading) for heading in usual if heading in headings), None)
    if wanted.lower() in headings:
        return headings.index(wanted.lower())
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    raise LaminerError(f"{name} has no column {wanted!r}. Give a heading, or 1 to {width}.")


def _are_tags(values: set[str]) -> bool:
    return "O" in values and len(values) > 1 and all(map(is_tag, values))


def _tags_come_first(columns: Sequence[list[str]]) -> bool:
    return all(map(is_tag, columns[0])) and not all(map(is_tag, columns[-1]))


def _bounds(grid: Grid) -> Iterable[tuple[int, int]]:
    return pairwise([*(sentence.first for sentence in grid.sentences), len(grid.lines)])


def _index_column(grid: Grid) -> int | None:
    """A column before the tokens that counts them in each sentence."""
    for number in range(min(3, len(grid.columns) - 2)):
        first = grid.first_row[number]
        if first in ("0", "1") and (number == 0 or len(grid.lines) > len(grid.sentences)):
            column = grid.columns[number]
            if all(map(str.isdecimal, set(column))) and _mostly_counts(column[:1000]):
                return number
    return None


def _mostly_counts(column: list[str]) -> bool:
    """Not always: a stray blank line or a deleted row breaks the count."""
    values = [value.strip('"') for value in column]
    following = {str(number): str(number + 1) for number in range(len(values) + 1)}
    steps = sum(following.get(before) == after for before, after in pairwise(values))
    return set(values) == {"1"} or steps > (len(values) - values.count("1")) / 2


def _numbers_sentences(grid: Grid) -> bool:
    """Whether the first column holds an id, the same throughout each sentence."""
    ids = grid.columns[0]
    return (
        len(grid.columns) > 2
        and len(ids) > 2 * len(grid.sentences)
        and all(len(set(ids[a:b])) == 1 for a, b in _bounds(grid))
    )


def checked_tags(
    column: list[str], lines: Sequence[int], name: str, tag_names: Sequence[str] | None
) -> list[str]:
    """Bare labels are a scheme of their own. Among prefixed tags they are slips, such as 0."""
    tags = set(column)
    remedy = "Use the letter O outside entities, and tags such as B-PER and I-PER inside them."
    bare = {tag for tag in tags if not is_tag(tag)}
    wrong = {tag for tag in bare if _MISTYPED_TAG.fullmatch(tag)}
    if all(tag.removeprefix("-").isdecimal() for tag in tags):
        names = {str(number): tag for number, tag in enumerate(tag_names or ())}
        if not (wrong := tags - names.keys()):
            return [names[tag] for tag in column]
        remedy = "Say what each number from 0 stands for, with --tag-names O,B-PER,I-PER,..."
    elif labels := {tag[2:] for tag in tags if has_prefix(tag)}:
        # A bare label that also occurs with a prefix, or is a word in capitals, is unambiguous.
        wrong = {t for t in bare - labels if not (len(t) > 1 and t.isalpha() and t.isupper())}
    for tag, number in zip(column, lines, strict=True) if wrong else ():
        if tag in wrong:
            raise LaminerError(f"{name}, line {number}: {shorten(tag)} is not a tag. {remedy}")
    return column


def has_position_digits(words: Sequence[str]) -> bool:
    """Whether each token is a Chinese character followed by its position in a word, as in 京1."""
    if not all(len(word) > 1 and word[-1].isdigit() for word in words):
        return False
    distinct = set(words)
    return sum(bool(_HAN.match(word)) for word in distinct) > len(distinct) / 2
