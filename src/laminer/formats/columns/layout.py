"""Which columns of a grid hold the tokens and the tags."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

from laminer.documents import Source
from laminer.errors import LaminerError, shorten
from laminer.formats.columns.boundaries import numbers_groups
from laminer.formats.columns.grid import Grid
from laminer.formats.columns.tags import could_be_tag, is_tag, is_tag_column
from laminer.formats.names import LABEL_NAMES, TAG_NAMES, TOKEN_NAMES, gold_or_predicted, plain
from laminer.formats.options import ReadOptions
from laminer.formats.problems import OTHER_LAYER, Kind

logger = logging.getLogger(__name__)

HEADING = Kind("heading", "If it is a token, give it a tag.", logging.INFO)
_BOTH_LAYERS = Kind(OTHER_LAYER.name, "Both are read, as nested entities. Take one with --layer.")
_PHRASE_CHUNK = re.compile(r".-(?:[NVP][PC]|AD[JV]P|SBAR|PRT|CONJP|INTJ|LST|UCP)")
_HAN = re.compile("[\u4e00-\u9fff]")
_LANGUAGE = re.compile(r"(?:[a-z]{2,3}(?:-[a-z]+)*|simple):(?=.)")
_SAMPLE = 1000  # rows


def with_heading_apart(grid: Grid, name: str, options: ReadOptions) -> Grid:
    """A first row is a heading, whatever its names, if it has no tag above a column of tags."""
    first = grid.first_row
    if grid.headings or len(first) < 2 or len(grid.lines) < 3 or any(map(is_tag, first)):
        return grid
    for cell, column in reversed(list(zip(first, grid.columns, strict=True))):
        below = set(column[1:])
        if is_tag_column({cell, *below}):
            return grid
        bare_labels = "O" in below and plain(cell) in LABEL_NAMES
        if cell not in below and (bare_labels or is_tag_column(below)):
            if could_be_tag(cell, below):
                return grid
            break
    else:
        return grid
    message = f"{shorten(' '.join(first))} is taken for a heading"
    options.problems.add(HEADING, Source(name, grid.lines[0]), message)
    sentences = {max(s.first - 1, 0): replace(s, first=max(s.first - 1, 0)) for s in grid.sentences}
    sentences[0].starts_document |= grid.sentences[0].starts_document
    columns = [column[1:] for column in grid.columns]
    return Grid(columns, grid.lines[1:], list(sentences.values()), first, grid.labels)


def tokens_and_tags(grid: Grid, name: str, options: ReadOptions) -> tuple[int, list[int]]:
    """The column of tokens and those of tags, outermost first; none if the file has only tokens."""
    columns = grid.columns
    token = _named(grid, options.column, TOKEN_NAMES, name)
    tag = _named(grid, options.layer, TAG_NAMES, name)
    if tag is not None and options.layer is None and _tags_lie_elsewhere(grid, tag):
        tag = None
    if tag is None and token != 0 and len(columns) > 1 and _tags_come_first(columns):
        tag = 0
    index = _index_column(grid)
    if token is None:
        token = index + 1 if index is not None else int(tag == 0 or _numbers_sentences(grid))
        while token < len(columns) - 2 and numbers_groups(columns[token]):
            token += 1
        if token < len(columns) - 1 and _tags_come_first([columns[token], columns[-1]]):
            tag, token = token if tag is None else tag, token + 1
        if index is None and len(columns) > 2 and _mostly_counts(columns[token][:_SAMPLE]):
            raise LaminerError(
                f"{name}: column {token + 1} seems to number the tokens, but not on every line. "
                "Mend those lines, or give the number of the tokens' column with --column."
            )
    layers = [tag] if tag is not None else _tag_columns(grid, token, index is not None, name)
    if not any(columns[token]):
        raise LaminerError(f"{name}: column {token + 1} is empty. Name the tokens' with --column.")
    if options.column is None and _are_tags(set(columns[token][:_SAMPLE])):
        raise LaminerError(
            f"{name}: column {token + 1} holds tags where the tokens should be. Add the tokens, or "
            "give the number of their column with --column."
        )
    if options.layer is None and layers:
        layers = _among_rivals(grid, token, layers, name, options)
    return token, layers


def _among_rivals(
    grid: Grid, token: int, layers: list[int], name: str, options: ReadOptions
) -> list[int]:
    """Gold tags and predictions may stand side by side. Only headings tell which is which."""
    columns, first = grid.columns, grid.first_row
    seen = set(columns[layers[-1]][:_SAMPLE])
    rivals = [
        column
        for column, cell in enumerate(first)
        if column in layers
        or (
            column != token
            and (is_tag(cell) or cell in seen)
            and not _PHRASE_CHUNK.fullmatch(cell)
            and _are_entity_tags(set(columns[column]), seen)
        )
    ]
    headed = len(grid.headings) == len(columns)
    titles = {c: grid.headings[c] if headed else str(c + 1) for c in rivals}
    if told := gold_or_predicted(list(titles.values()), predicted=options.predicted):
        layers = [next(column for column in rivals if titles[column] == told)]
    elif plain(titles[layers[0]]) in TAG_NAMES:
        return layers
    at, taken = Source(name, grid.lines[0]), titles[layers[-1]]
    if others := [c for c in rivals if c not in layers and columns[c] != columns[layers[-1]]]:
        message = f"the tags of column {taken} are read, and not those of {titles[others[0]]}"
        options.problems.add(OTHER_LAYER, at, message)
    elif len(layers) > 1 and _mostly_agree(columns[layers[0]], columns[layers[-1]]):
        message = f"columns {titles[layers[0]]} and {taken} mostly agree, as gold tags and "
        options.problems.add(_BOTH_LAYERS, at, message + "predictions do")
    return layers


def _are_entity_tags(values: set[str], known: set[str]) -> bool:
    are_tags = _are_mostly_tags(values) or ("O" in values and 2 * len(values & known) > len(values))
    return are_tags and not _are_chunks(values)


def _mostly_agree(one: list[str], other: list[str]) -> bool:
    same = [a == b for a, b in zip(one[:_SAMPLE], other, strict=False) if a != "O"]
    return sum(same) > len(same) / 2


def _tag_columns(grid: Grid, token: int, indexed: bool, name: str) -> list[int]:
    """The last column of entity tags or, after an index as in GermEval, each such column."""
    values = cache(lambda column: set(grid.columns[column]))
    after = range(token + 1, len(grid.columns))
    candidates = [*reversed(after), *reversed(range(token))]
    tagged = (
        column
        for column in candidates
        if is_tag_column(values(column)) or (column > token and any(map(is_tag, values(column))))
    )
    chunks, layers = list[int](), list[int]()
    for column in tagged:
        if _are_chunks(values(column)):
            chunks.append(column)
        elif not layers or (column > token and _are_mostly_tags(values(column))):
            layers.append(column)
        if layers and not indexed:
            break
    if not (layers or chunks) and len(after) > 1:
        raise LaminerError(
            f"{name}: none of its {len(grid.columns)} columns holds tags such as O and B-PER. "
            "Name the column with --layer or, if this is plain text, use --format text."
        )
    return sorted(layers) or chunks[:1] or list(after)


def _are_chunks(values: set[str]) -> bool:
    others = values - {"O"}
    chunks = set(filter(_PHRASE_CHUNK.fullmatch, others))
    mostly = any(tag.endswith("-NP") for tag in chunks) and len(chunks) > len(others) / 2
    return bool(chunks) and (mostly or chunks == others)


def _are_mostly_tags(values: set[str]) -> bool:
    """Not a column of lemmas, in which O or I-95 happens to stand."""
    return sum(map(is_tag, values)) > len(values) / 2 or is_tag_column(values)


def _tags_lie_elsewhere(grid: Grid, named: int) -> bool:
    """The heading `tag` may stand above parts of speech, with the entities in another column."""
    values = set(grid.columns[named])
    if any(map(is_tag, values)) or is_tag_column(values) or "".join(values).isdecimal():
        return False
    return any(is_tag_column(set(column)) for column in grid.columns)


def _named(grid: Grid, wanted: str | None, usual: Sequence[str], name: str) -> int | None:
    """A column by the user's heading or number, or else by one of the usual headings."""
    width = len(grid.columns)
    headings = list(map(plain, grid.headings)) if len(grid.headings) == width else []
    if wanted is None:
        return next((headings.index(heading) for heading in usual if heading in headings), None)
    if plain(wanted) in headings:
        return headings.index(plain(wanted))
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    raise LaminerError(f"{name} has no column {wanted!r}. Give a heading, or 1 to {width}.")


def _are_tags(values: set[str]) -> bool:
    return "O" in values and len(values) > 1 and all(map(is_tag, values))


def _tags_come_first(columns: Sequence[list[str]]) -> bool:
    return all(map(is_tag, columns[0])) and not all(map(is_tag, columns[-1]))


def _bounds(grid: Grid) -> Iterable[tuple[int, int]]:
    return pairwise(chain((sentence.first for sentence in grid.sentences), [len(grid.lines)]))


def _index_column(grid: Grid) -> int | None:
    """A column before the tokens that counts them in each sentence."""
    for number in range(min(3, len(grid.columns) - 2)):
        first = grid.first_row[number]
        if first in ("0", "1") and (number == 0 or len(grid.lines) > len(grid.sentences)):
            column = grid.columns[number]
            if all(map(str.isdecimal, set(column))) and _mostly_counts(column[:_SAMPLE]):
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


def bare_words(words: list[str], name: str) -> list[str]:
    """The tokens without what some corpora attach to every one of them."""
    if _has_position_digits(words):
        logger.info("%s: the position digit after each character is left out.", name)
        return [word[0] + word[1:].rstrip("0123456789") for word in words]
    if len(words) > 1 and all(map(_LANGUAGE.match, words)):
        prefixes = {word.partition(":")[0] for word in words}
        if len(prefixes) <= len(words) / 2:
            logger.info("%s: the language code before each token is left out.", name)
            return [word.partition(":")[2] for word in words]
    return words


def _has_position_digits(words: Sequence[str]) -> bool:
    """Whether each token is a Chinese character followed by its position in a word, as in 京1."""
    if not all(len(word) > 1 and word[-1].isdigit() for word in words):
        return False
    distinct = set(words)
    return sum(bool(_HAN.match(word)) for word in distinct) > len(distinct) / 2
