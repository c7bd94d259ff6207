"""spaCy's JSON: that of version 2, (text, annotations) pairs, and `Doc.to_json`."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError
from laminer.formats.columns import token_table
from laminer.formats.columns.tags import tag_layers
from laminer.formats.offsets import place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, Kind
from laminer.formats.records.fields import Record, items, member, meta_of, quote_in, text_of, typed
from laminer.formats.records.tools.doccano import mention_of

UNKNOWN_TAGS = Kind(
    "unknown-tags", "Its entities are learned, and the rest of it counts as not annotated."
)


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    if "text" in record:
        return isinstance(record.get("ents"), list)
    return "paragraphs" in record or {"classes", "annotations"} <= record.keys()


def read_records(records: Iterable[Record], options: ReadOptions) -> Iterator[Document]:
    for record, source in records:
        with options.problems.reading(source):
            if isinstance(record, list):
                yield _pair(record, source, options)
            elif "classes" in typed(record, dict, "each record", source) and "text" not in record:
                pairs = filter(None, member(record, "annotations", list, source))
                yield from (_pair(pair, source, options) for pair in pairs)
            elif "paragraphs" in record:
                for paragraph in items(record, "paragraphs", source):
                    yield _paragraph(paragraph, record.get("id"), source, options)
            else:
                yield _doc_json(record, source, options)


def _pair(pair: Any, source: Source, options: ReadOptions) -> Document:
    if not isinstance(pair, list) or len(pair) != 2:
        raise LaminerError(f'{source}: give each text as ["...", {{"entities": [...]}}].')
    text, given = typed(pair[0], str, "the text", source), pair[1]
    spans = given.get("entities") if isinstance(given, dict) else given
    mentions = [
        quote_in(s, mention_of(s, source, options), text, source, options)
        for s in typed(spans or [], list, "entities", source)
    ]
    entities = place(text, mentions, source, options.problems, from_browser=True)
    return Document(text, entities, annotated=spans is not None, source=source)


def _doc_json(record: dict[str, Any], source: Source, options: ReadOptions) -> Document:
    text = text_of(record, source, options)
    mentions = [
        mention_of([span.get(key) for key in ("start", "end", "label")], source, options)
        for span in items(record, "ents", source)
    ]
    return Document(
        text,
        place(text, mentions, source, options.problems),
        id=record.get("id"),
        meta=meta_of(record, options, "ents"),
        annotated="ents" in record,
        source=source,
    )


def _paragraph(
    paragraph: dict[str, Any], id: Any, source: Source, options: ReadOptions
) -> Document:
    raw = paragraph["raw"] if isinstance(paragraph.get("raw"), str) else None
    words: list[str] = []
    tags, sentences = [], []
    for sentence in items(paragraph, "sentences", source):
        sentences.append(token_table.Sentence(len(words), document_id=id, source=source))
        for token in items(sentence, "tokens", source):
            words.append(member(token, "orth", str, source))
            tags.append(str(token.get("ner") or "-"))
    if not words:
        return Document(raw or "", id=id, annotated=False, source=source)
    lines, unknown = [source.line] * len(words), tags.count("-")
    known = tag_layers(["O" if tag == "-" else tag for tag in tags], lines, source.path, options)
    table = token_table.TokenTable(words, known, lines, sentences, written=raw)
    [document] = token_table.documents(
        table, source.path, dataclasses.replace(options, documents="file")
    )
    return with_unknown(document, unknown, len(words), options)


def with_unknown(document: Document, unknown: int, tokens: int, options: ReadOptions) -> Document:
    """spaCy tells a token that nobody tagged from one outside entities."""
    if not unknown:
        return document
    where = document.source or document.place
    if unknown == tokens:
        options.problems.add(NOT_ANNOTATED, where, "no token has an entity tag")
        return dataclasses.replace(document, annotated=False)
    options.problems.add(UNKNOWN_TAGS, where, f"{unknown} token(s) of the text have no entity tag")
    return dataclasses.replace(document, labels=frozenset())
