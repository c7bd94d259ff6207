"""Tags as files spell them, brought to layers of O and prefixed tags such as B-PER."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence

from laminer.documents import Source
from laminer.errors import LaminerError, shorten
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Kind
from laminer.text.schemes import Chunk, encode_tags, has_prefix

ONLY_LABEL = "ENTITY"  # of entities whose file gives them no type
RESPELLED = Kind("tag-spelling", "Rename labels with --rename.", logging.INFO)

_OUTSIDE = ("O", "o", "0", "_", "-", "")
# What spreadsheets and programs write for no label. The second kind may also be a label beside O.
_NOTHING = re.compile(r"(?i)none|null|nil|nan|#?n/a|<na>|outside|no[nt]?[ _-]?(?:entity|label|tag)")
_REST = re.compile(r"(?i)others?|out|na|no|false")
# A file may use one of these throughout, for the position in an entity and its label.
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<position>[BIESLUMbieslum])[-_:.](?P<label>.+)",
        r"(?P<label>.+)[-_:](?P<position>[BIESLUM])",
        r"(?P<position>[BIESLUMbi])-?(?P<label>)",
    )
]
_MISTYPED_TAG = re.compile(r"[-_0o]?|[BI]-|[BI]_.+|[bi]-.+")
_STACK_SEPARATOR = re.compile(
    r"(?<!-)(?: ?[#|+,;] ?(?=O(?:$|[#|+,;])|[BIESLUM]-.)| (?=[BIESLUM]-.))"
)
_BRACKETS = re.compile(r"((?:\([^()*]+)*)\*?(\)*)")
_NOT_ENTITIES = re.compile(r"\((?:TOP|ROOT|S|[NVP]P|V|[CR]-\w+|A\d|ARG[\dM][\w-]*|\d+)[(*)]")
_MAX_LAYERS = 100


def is_tag(value: str) -> bool:
    return value == "O" or has_prefix(value)


def is_tag_column(cells: Iterable[str]) -> bool:
    """Whether these values are entity tags in one of the spellings, and not all outside."""
    values = set(cells)
    return _respelling(values) is not None or _are_brackets(values)


def could_be_tag(value: str, others: set[str]) -> bool:
    """Whether a value above a column of tags is one of them, even if it is mistyped."""
    is_label = any(tag[2:] == value for tag in others)
    return is_label or bool(value and _MISTYPED_TAG.fullmatch(value))


def tag_layers(
    column: list[str], lines: Sequence[int], name: str, options: ReadOptions
) -> list[list[str]]:
    """One layer of tags, or several if the column holds nested entities."""
    values = set(column)
    if _are_brackets(values):
        return layers_of(_bracketed(column, lines, name), len(column), name)
    if values and all(tag.removeprefix("-").isdecimal() for tag in values):
        column = _named_numbers(column, lines, name, options.tag_names)
        values = set(column)
        if not is_tag_column(values):
            return [column]
    if not all(map(is_tag, values)):
        spelled = _respelling(values) or _respelled_outside(values)
        if changed := sorted(tag for tag in spelled if spelled[tag] != tag):
            example = f"{shorten(changed[0])} is read as {shorten(spelled[changed[0]])}"
            options.problems.add(RESPELLED, Source(name, lines[column.index(changed[0])]), example)
            column, values = (
                [spelled.get(tag, tag) for tag in column],
                {spelled.get(v, v) for v in values},
            )
        _refuse_slips(column, values, lines, name)
    stacks = {tag: parts for tag in values if len(parts := _STACK_SEPARATOR.split(tag)) > 1}
    if stacks and all(is_tag(part) for parts in stacks.values() for part in parts):
        return _unstacked(column, stacks, name)
    return [column]


def _respelling(values: set[str]) -> dict[str, str] | None:
    """Each value as a usual tag, if all are spelled one way."""
    outside = values.intersection(_OUTSIDE)
    if len(outside - {"o"} if "O" in outside else outside) > 1:
        return None
    outside |= _outside_words(values)
    inside = values - outside
    for spelling in _SPELLINGS:
        if not all(map(spelling.fullmatch, inside)):
            continue
        parts = {
            m[0]: (m["position"].upper(), m["label"])
            for v in inside
            if (m := spelling.fullmatch(v))
        }
        # Sizes and grades are single letters too, but they do not come with B, I and O.
        positions = {position for position, _ in parts.values()}
        typed = any(label for _, label in parts.values())
        if not positions & set("BISU" if typed else "BI") or not (
            typed or outside or {"B", "I"} <= positions
        ):
            return None
        tags = {
            tag: f"{position}-{label or ONLY_LABEL}" for tag, (position, label) in parts.items()
        }
        return tags | dict.fromkeys(outside, "O")
    return None


def _respelled_outside(values: set[str]) -> dict[str, str]:
    """Among bare labels such as PERSON, one other sign may stand for O throughout."""
    outside = values.intersection(_OUTSIDE)
    signs = outside if len(outside) == 1 < len(values) else set()
    return dict.fromkeys(signs | _outside_words(values), "O")


def _outside_words(values: set[str]) -> set[str]:
    words = set(filter(_NOTHING.fullmatch, values))
    return words if words or values.intersection(_OUTSIDE) else set(filter(_REST.fullmatch, values))


def _named_numbers(
    column: list[str], lines: Sequence[int], name: str, tag_names: Sequence[str] | None
) -> list[str]:
    names = {str(number): tag for number, tag in enumerate(tag_names or ())}
    remedy = "Say what each number from 0 stands for, with --tag-names O,B-PER,I-PER,..."
    _refuse(set(column) - names.keys(), column, lines, name, remedy)
    return [names[tag] for tag in column]


def _refuse_slips(column: list[str], values: set[str], lines: Sequence[int], name: str) -> None:
    """Bare labels are a scheme of their own. Among prefixed tags they are slips, such as 0."""
    bare = {tag for tag in values if not is_tag(tag)}
    wrong = {tag for tag in bare if _MISTYPED_TAG.fullmatch(tag)}
    if labels := {tag[2:] for tag in values if has_prefix(tag)}:
        # A bare label that also occurs with a prefix, or is a word in capitals, is unambiguous.
        wrong = {t for t in bare - labels if not (len(t) > 1 and t.isalpha() and t.isupper())}
    remedy = "Use the letter O outside entities, and tags such as B-PER and I-PER inside them."
    _refuse(wrong, column, lines, name, remedy)


def _refuse(
    wrong: Collection[str], column: list[str], lines: Sequence[int], name: str, remedy: str
) -> None:
    for tag, number in zip(column, lines, strict=True) if wrong else ():
        if tag in wrong:
            raise LaminerError(f"{name}, line {number}: {shorten(tag)} is not a tag. {remedy}")


def _unstacked(column: list[str], stacks: dict[str, list[str]], name: str) -> list[list[str]]:
    """A tag that continues an entity goes to its layer, wherever it stands in its cell."""
    layers: list[list[str]] = []
    for row, cell in enumerate(column):
        for tag in sorted(stacks.get(cell, [cell]), key=lambda tag: tag[0] not in "IMEL"):
            if tag == "O":
                continue
            free = [layer for layer in layers if layer[row] == "O"]
            before = [f"{position}{tag[1:]}" for position in "BIM"] if tag[0] in "IMEL" else []
            layer = next(
                (f for f in free if row and f[row - 1] in before), free[0] if free else None
            )
            if layer is None:
                layers.append(layer := _new_layer(layers, len(column), name))
            layer[row] = tag
    return layers or [["O"] * len(column)]


def _new_layer(layers: Sequence[object], length: int, name: str) -> list[str]:
    if len(layers) == _MAX_LAYERS:
        raise LaminerError(f"{name}: entities may be nested {_MAX_LAYERS} deep. Check the tags.")
    return ["O"] * length


def _are_brackets(values: set[str]) -> bool:
    """As in CoNLL-2012, where parse trees, predicates and coreference have brackets too."""
    return (
        all(value == "-" or (value and _BRACKETS.fullmatch(value)) for value in values)
        and any(value.startswith("(") for value in values)
        and not any(map(_NOT_ENTITIES.search, values))
    )


def _bracketed(column: list[str], lines: Sequence[int], name: str) -> list[Chunk]:
    opened: list[tuple[int, str]] = []
    chunks = []
    for row, cell in enumerate(column):
        if cell != "*" and (match := _BRACKETS.fullmatch(cell)):
            opened += [(row, label) for label in match[1].split("(")[1:]]
            for _ in match[2]:
                if not opened:
                    raise unbalanced(name, lines[row])
                start, label = opened.pop()
                chunks.append(Chunk(start, row + 1, label))
    if opened:
        raise unbalanced(name, lines[opened[0][0]])
    return chunks


def unbalanced(name: str, line: int) -> LaminerError:
    return LaminerError(f"{name}, line {line}: an entity's bracket has no partner. Add the other.")


def layers_of(chunks: Iterable[Chunk], length: int, name: str) -> list[list[str]]:
    """Tags for chunks that may overlap: each goes to the first layer that has room for it."""
    layers: list[list[str]] = []
    for start, end, label in sorted(chunks, key=lambda chunk: (chunk.start, -chunk.end)):
        if (layer := next((layer for layer in layers if layer[start] == "O"), None)) is None:
            layers.append(layer := _new_layer(layers, length, name))
        layer[start:end] = encode_tags([Chunk(0, end - start, label)], end - start, "IOB2")
    return layers or [["O"] * length]
