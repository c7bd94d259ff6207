"""From offsets as a tool counted them to entities."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from laminer.documents import Entity, Source
from laminer.errors import LaminerError, shorten
from laminer.formats.names import USUAL_LABELS
from laminer.formats.problems import Kind, Problems
from laminer.text.schemes import has_prefix

CONVERTED = Kind("converted-offsets", "They were converted to code points.")
DISCONTINUOUS = Kind("discontinuous", "It is read as one span, from its first part to its last.")
REQUOTED = Kind("quote-differs", "The offsets were believed.")
FROM_ONE = Kind(
    "offsets-from-one", "They were taken to count from 0. If they count from 1, mend them."
)
TAG_AS_LABEL = Kind(
    "tag-as-label", "It is kept. Give each entity one span, with a label such as PER."
)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")

Conversion = Callable[[int], int]


class Mention(NamedTuple):
    """An entity as its file states it."""

    start: int
    end: int
    label: str
    quote: str | None = None
    score: float | None = None
    line: int | None = None


def from_utf16(text: str) -> Conversion:
    """JavaScript and Java count an emoji twice. An offset in the middle of one gives -1."""
    middles = [match.start() + index + 1 for index, match in enumerate(_ASTRAL.finditer(text))]
    inside = set(middles)
    return lambda offset: -1 if offset in inside else offset - bisect_left(middles, offset)


def _from_one_character_line_ends(text: str) -> Conversion:
    ends = [match.start() - index for index, match in enumerate(re.finditer("\r\n", text))]
    return lambda offset: offset + bisect_left(ends, offset)


def place(
    text: str,
    mentions: Sequence[Mention],
    source: Source,
    problems: Problems,
    *,
    from_browser: bool = False,
    after_mark: bool = False,
) -> tuple[Entity, ...]:
    """Entities at the stated offsets, unless another way of counting fits the text better.

    Quoted text decides that. Without it the edges of words do, for a tool that runs in a browser.
    `after_mark` says that the text's file has a byte-order mark, which the tool may have counted.
    """
    if (
        after_mark
        or not all(m.quote is None or text[m.start : m.end] == m.quote for m in mentions)
        or (from_browser and not text.isascii() and any(m.quote is None for m in mentions))
    ):
        mentions = _best_reading(text, mentions, source, problems, after_mark)
    if mentions and all(m.quote is None and _is_second_letter(text, m.start) for m in mentions):
        found = shorten(text[mentions[0].start : mentions[0].end])
        problems.add(FROM_ONE, source, f"the offsets miss each name's first letter, as in {found}")
    entities = []
    for start, end, label, quote, score, line in mentions:
        found, label = text[start:end], label.strip()
        if label.startswith(("B-", "I-")):
            problems.add(
                TAG_AS_LABEL, source, f"the label {shorten(label)} looks like a token's tag"
            )
        entity = Entity(start, end, label, text=found, score=score, line=line)
        if 0 <= start < end <= len(text) and label and quote in (None, found):
            entities.append(entity)
            continue
        at = Source(source.path, line or source.line, source.unit)
        if not 0 <= start < end <= len(text):
            fault = f"the entity at {start}-{end} is empty or outside the text ({len(text)} "
            fault += "characters). Offsets count from 0 and exclude the end."
        elif not label:
            fault = f"the entity at {start}-{end} has no label."
        elif _spells(found, quote or ""):
            problems.add(REQUOTED, at, f"{shorten(found)} is quoted with other spaces or quotes")
            entities.append(entity)
            continue
        else:
            fault = f"the entity {shorten(quote or '')} has offsets {start}-{end}, where the text "
            fault += f"reads {shorten(found)}. Mend the offsets, or restore the text as it was."
        problems.fail(at, LaminerError(f"{at}: {fault}"))
    return tuple(entities)


def is_word_edge(text: str, offset: int) -> bool:
    """In a script without spaces, such as Chinese, a word may end anywhere."""
    pair = text[offset - 1 : offset + 1] if 0 < offset < len(text) else ""
    return not pair.isalnum() or bool(_UNSPACED.search(pair))


def _is_second_letter(text: str, offset: int) -> bool:
    return not is_word_edge(text, offset) and is_word_edge(text, offset - 1)


def joined_tags(text: str, mentions: list[Mention]) -> list[Mention]:
    """Whole entities, if the spans are tokens with tags, as a Hugging Face pipeline gives them."""
    if not all(m.label == "O" or has_prefix(m.label) for m in mentions) or not any(
        m.label[0] in "BIO" or m.label[2:].lower() in USUAL_LABELS for m in mentions
    ):
        return mentions  # E-MAIL is a label
    joined: list[Mention] = []
    for piece in sorted((m for m in mentions if m.label != "O"), key=lambda m: m.start):
        role, piece = piece.label[0], piece._replace(label=piece.label[2:])
        last = joined[-1] if joined else None
        if (
            last
            and last.label == piece.label
            and all(m.quote in (None, text[m.start : m.end]) for m in (last, piece))
            and last.end <= piece.start < piece.end
            and not text[last.end : piece.start].strip()
            and (role in "IMEL" or not is_word_edge(text, piece.start))
        ):
            score = min(last.score, piece.score) if last.score and piece.score else None
            joined[-1] = last._replace(end=piece.end, quote=None, score=score)
        else:
            joined.append(piece)
    return joined


def _spells(found: str, quote: str) -> bool:
    """Tools escape or blank the line breaks of a quote, and PubTator its quotation marks."""
    found, quote = (re.sub(r'\s|\\n|"', "", text) for text in (found, quote))
    return found == quote


def _best_reading(
    text: str, mentions: Sequence[Mention], source: Source, problems: Problems, after_mark: bool
) -> Sequence[Mention]:
    def fit(mention: Mention) -> int:
        start, end = mention.start, mention.end
        if not 0 <= start < end <= len(text):
            return -1
        if mention.quote is not None:
            return 2 * _spells(text[start:end], mention.quote) + (text[start:end] == mention.quote)
        return sum(
            not text[inner].isspace() and not (edge > 0 and text[edge - 1 : edge + 1].isalnum())
            for edge, inner in ((start, start), (end, end - 1))
            if edge < len(text)
        ) + (end == len(text))

    def converted(given: Sequence[Mention], convert: Conversion) -> list[Mention]:
        return [m._replace(start=convert(m.start), end=convert(m.end)) for m in given]

    plain = {"": mentions}
    if after_mark:
        plain["the byte-order mark"] = converted(mentions, lambda offset: max(offset - 1, 0))
    readings = dict(plain)
    for name, reading in (
        ("UTF-16 units", from_utf16(text)),
        ("a CRLF line end as one character", _from_one_character_line_ends(text)),
    ):
        for also, given in plain.items():
            readings[f"{also} and {name}" if also else name] = converted(given, reading)
    best = max(readings, key=lambda name: sum(map(fit, readings[name])))
    if best:
        problems.add(CONVERTED, source, f"the offsets count {best}")
    return readings[best]
