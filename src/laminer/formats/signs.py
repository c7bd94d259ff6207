"""Signs of annotations in a text or a record that no reader took any from."""

import re
from collections.abc import Iterator
from typing import Any

from laminer.documents import Source
from laminer.errors import LaminerError, shorten
from laminer.formats import names
from laminer.formats.io.inputs import InputFile
from laminer.formats.offsets import is_word_edge
from laminer.formats.options import ReadOptions
from laminer.formats.problems import Kind
from laminer.formats.records import paths
from laminer.formats.records.fields import text_key
from laminer.formats.records.stated import TWEET_KEYS, Stated, stated_in, whole_number

UNREAD = Kind("unread-annotations", "Without them, the text counts as not annotated.")
_LOOKED_AT = 8000  # characters
_DEPTH = 6
_ENTITY_KEYS = names.listed("entities ents ner named_entities entity_mentions spans")
_ANSWER_KEYS = ("output", "response", "completion", "answer", "extracted")
_USUAL = r"(?:PER|PERSON|LOC|LOCATION|ORG|ORGANI[SZ]ATION|GPE|MISC)"
_KINDS_OF_NAME = re.compile(
    r"(?:per|pers|person|people|loc|location|place|org|organi[sz]ation|gpe|misc|compan(?:y|ies)"
    r"|cit(?:y|ies)|countr(?:y|ies)|entit(?:y|ies)|namedentit(?:y|ies))(?:name)?s?"
)
# What is seen, its pattern, and the share of all words that it must reach.
_SIGNS = [
    (what, re.compile(pattern), share)
    for what, pattern, share in (
        ("tags", r"(?<![^\W_])[BI]-[A-Z]{3,}\b", 0.04),
        ("tags", r"(?<!\S)O(?: O){2,}(?!\S)", 0.02),
        ("brat annotations", r"(?m)^T\d+\s\S+ \d+ \d+", 0.02),
        (
            "offsets",
            r"""(?i)\b(?:start|begin)\w*["']?\s*[:=]\s*["']?\d+["']?[,\s]+["']?end""",
            0.01,
        ),
        ("offsets", r"""[(\[]\d+, ?\d+, ?["']?[A-Za-z]""", 0.02),
        ("offsets", r"(?m)(?<!\S)\d+[\t ]\d+[\t ][A-Z]{3,}\b|\b[A-Z]{3,}\t\d+\t\d+\b", 0.08),
        ("marked entities", r"(?i)</?(?:enamex|timex|numex|start:)[^<>]{0,40}>", 0.01),
        ("marked entities", r"[\[(/|_](?:PER|PERSON|LOC|LOCATION|ORG|ORGANIZATION|GPE) \w", 0.04),
        ("tags", r"(?m)^\S++[\t ,;](?:None|NONE|null)\r?$", 0.2),
        ("marked entities", r"\[[^\[\]\n]{0,60}[a-z](?:[ |][A-Z_]{3,}+\]|\]_?[A-Z_]{3,}+\b)", 0.04),
        ("marked entities", r"\*\* ?\[[A-Z_]{3,}+\]", 0.04),
        (
            "marked entities",
            r"<\w++ [^<>]{0,200}?(?:data-(?:entity|ner)(?:-type|-label)?="
            rf"""|=["']?(?:[\w-]{{1,20}}[ -])?{_USUAL}\b|class=["'](?:entity|ner)[ -]\w)""",
            0.002,
        ),
        ("labelled names", rf"\b\w{{1,40}}+[*\"'\])}}]{{0,2}} ?[({{]{_USUAL}[)}}]", 0.02),
        ("labelled names", rf"\b[A-Z]\w{{1,40}}+\W{{0,2}}\[{_USUAL}\]", 0.06),
        ("labelled names", rf"\b\w{{1,40}}+[*\"]{{0,2}} ?[-–—:=>→|/#_\t]{{1,2}} ?{_USUAL}\b", 0.03),
        ("labelled names", r"\b(?:PER|PERSON|LOC|ORG|GPE)\W{0,2}: ?\W{0,2}\w", 0.03),
        ("labelled names", rf"(?im)^ *+[-*•] .{{1,60}}(?:\(|: | - ){_USUAL}\)?\r?$", 0.03),
        ("marked entities", rf"(?i:\w</{_USUAL}>|\w[\]}}] ?\({_USUAL}\))|\w}}_?{_USUAL}\b", 0.02),
        ("marked entities", rf"(?i)<\w++ (?:data-type=.|data-label=.|class=.ent ){_USUAL}\b", 0.01),
        ("lists of entities", r"(?im)^[ *-]*+(?:people|persons|locations|organi.ations)\W*:", 0.06),
        ("lists of entities", r"(?im)^[ *#]*+(?:named )?entities\*{0,2}:", 0.01),
    )
]
_JSON = re.compile(
    r"""["'](?:entities|spans|ner_tags)["']: ?\[\s*+[^\]\s]|"""
    rf"""["']{_USUAL}["']: ?\[|: ?["']{_USUAL}["']"""
)


def _sign_in(text: str, least: int) -> tuple[str, re.Match[str]] | None:
    text = text[:_LOOKED_AT]
    words = len(text.split())
    if (found := list(_JSON.finditer(text))) and len(found) >= words / 100:
        return "annotations in JSON with other text around them", found[0]
    for what, pattern, share in _SIGNS:
        if len(found := list(pattern.finditer(text))) >= max(least, share * words):
            return what, found[0]
    return None


def check_text(file: InputFile) -> None:
    """A file that no reader knows is still not plain text if annotations are all over it."""
    if sign := _sign_in(head := "".join(file.head()), least=2):
        what, match = sign
        line = 1 + head.count("\n", 0, match.start())
        remedy = "Name its format with --format, convert it to JSON lines"
        if match.re is _JSON:
            remedy = "Save the JSON alone in a file"
        elif "[" in match[0] and what == "marked entities":
            remedy = "Try --format inline, convert it to JSON lines"
        raise LaminerError(
            f"{file.name}, line {line}: this seems to hold {what}, such as "
            f"{shorten(match[0].strip())}, in a layout that Laminer does not know. {remedy}, or "
            "read it as it is with --format text."
        )


def check_record(record: dict[str, Any], source: Source, options: ReadOptions) -> None:
    """Spans are refused with the options that read them. A weaker sign is a warning."""
    key = text_key(record, options)
    if buried := buried_spans(record):
        layer, column = buried
        if layer == options.layer:
            return
        flags = f"--column {column} " if key is None and column else ""
        raise LaminerError(
            f'{source}: "{layer}" seems to hold entities. To read them, add {flags}--layer {layer}'
        )
    text = record[key] if key else ""
    for path, value in _parts(record):
        if isinstance(value, str) and (sign := _sign_in(value, least=1)):
            message = f'"{path}" seems to hold {sign[0]}, such as {shorten(sign[1][0].strip())}'
            if (options.column or "text") not in record:
                raise LaminerError(
                    f"{source}: {message}, in a layout that Laminer does not know. Write each "
                    'record as {"text": "Oslo won.", "entities": {"LOC": ["Oslo"]}}.'
                )
            options.problems.add(UNREAD, source, f"{message}, which Laminer cannot read there")
            return
    if _has_offsets(record, text):
        message = "this row seems to hold offsets; give it one start, one end and a column `label`"
        options.problems.add(UNREAD, source, message)
        return
    listing = [k for k in record if k != key and _lists_names(k, record[k], text)]
    if len(listing) > 1 or any(_KINDS_OF_NAME.fullmatch(names.plain(k)) for k in listing):
        kinds = [k for k in record if k in listing or _KINDS_OF_NAME.fullmatch(names.plain(k))]
        layer = ",".join(kinds) + "," * (len(kinds) == 1)
        message = f"names from the text stand under {shorten(', '.join(listing), 80)}; "
        if any("entit" in k.lower() for k in listing):
            message += "if they are its entities, give each a row with an `entity` and a `label`"
        else:
            message += f"if they are its entities, add --layer {layer!r}"
        options.problems.add(UNREAD, source, message)


def _has_offsets(record: dict[str, Any], text: str) -> bool:
    """Whether a start and an end enclose a name, or stand beside a label of names."""
    keys = names.find(record, names.START_NAMES), names.find(record, names.END_NAMES)
    if None in keys:
        return False
    if any(isinstance(cell, str) and re.match(rf"{_USUAL}\b", cell) for cell in record.values()):
        return True
    start, end = (whole_number(record[key or ""]) or 0 for key in keys)
    if not 0 <= start < end <= len(text) or names.find(record, names.LABEL_NAMES):
        return False
    return text[start].isupper() and is_word_edge(text, start) and is_word_edge(text, end)


def _lists_names(key: str, value: Any, text: str) -> bool:
    if names.plain(key) in ("id", "title", *names.TOKEN_NAMES, *names.TEXT_NAMES):
        return False
    listed = paths.names_in(value, text)
    return bool(listed) and all(
        2 < len(name) < min(len(text), 80) and not name.isdecimal() and name in text
        for name in listed
    )


def buried_spans(record: dict[str, Any]) -> tuple[str, str | None] | None:
    """The paths of a record's spans and of the text that they belong to."""
    parts = list(_parts(record))
    texts = {path: value for path, value in parts if isinstance(value, str)}
    for path, value in sorted(parts, key=lambda part: names.is_predicted(part[0])):
        spans = stated_in(value) or []
        is_mixed = len({span.edges is None for span in spans}) > 1  # spans beside other keys
        if is_mixed or not _are_entities(spans, value, path):
            continue
        outside = [other for other in texts if not other.startswith(f"{path}.")]
        holding = [other for other in outside if any(_lies_in(s, texts[other]) for s in spans)]
        if holding:
            return path, max(holding, key=lambda other: len(texts[other]))
    return None


def _are_entities(spans: list[Stated], value: Any, path: str) -> bool:
    """A user's profile has a location too, and a transcript has typed parts."""
    steps = [names.plain(step) for step in path.split(".")]
    if any(step in _ENTITY_KEYS for step in steps):
        return True
    if isinstance(value, list) and steps[-1] in _ANSWER_KEYS:
        return True
    members = value.values() if isinstance(value, dict) else [value]
    is_listed = all(isinstance(member, list) for member in members)
    return any(
        (is_listed and span.label.isupper())
        or (_KINDS_OF_NAME.fullmatch(span.label.lower()) and (is_listed or span.label.isupper()))
        for span in spans
    ) or (isinstance(value, dict) and bool(spans and names.find(value, _ENTITY_KEYS)))


def _lies_in(span: Stated, text: str) -> bool:
    if span.edges:
        return span.edges[1] <= len(text) + 1
    return bool(span.quote) and span.quote != text and str(span.quote) in text


def _parts(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """All that a record holds, with JSON in strings decoded, and of a list only its start."""
    if depth == _DEPTH or (depth and isinstance(value, dict) and value.keys() & TWEET_KEYS):
        return
    listed = enumerate(value[:5] if isinstance(value, list) else ())
    for key, item in value.items() if isinstance(value, dict) else listed:
        if key != "source_entities":
            yield f"{path}{key}", (item := paths.decoded(item))
            yield from _parts(item, f"{path}{key}.", depth + 1)
