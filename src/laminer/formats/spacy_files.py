"""spaCy's training data: DocBin, the JSON of version 2, (text, annotations) pairs, `Doc.to_json`,
and sentences of word|tag.
"""

import dataclasses
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from laminer.documents import Document, Source
from laminer.errors import LaminerError, needs_extra, shorten
from laminer.formats import columns, conll, layout, token_table
from laminer.formats.doccano import mention_of
from laminer.formats.files import InputFile
from laminer.formats.json_records import Record, items, member, meta_of, text_of, typed
from laminer.formats.offsets import Mention, place
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, NOT_ENTITIES, Kind

UNKNOWN_TAGS = Kind("unknown-tags", "Its entities are learned, and the rest of it is left open.")
_IOB_TOKEN = re.compile(r"(.[^|]*)(?:\|[^|]*)?\|([^|]+)")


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
        mention_of(s, source, options) for s in typed(spans or [], list, "entities", source)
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
    known = layout.checked_tags(["O" if t == "-" else t for t in tags], lines, source.path, None)
    table = token_table.TokenTable(words, [known], lines, sentences, written=raw)
    [document] = token_table.documents(
        table, source.path, dataclasses.replace(options, documents="file")
    )
    return _with_unknown(document, unknown, len(words), options)


def _with_unknown(document: Document, unknown: int, tokens: int, options: ReadOptions) -> Document:
    """spaCy tells a token that nobody tagged from one outside entities."""
    if not unknown:
        return document
    where = document.source or document.place
    if unknown == tokens:
        options.problems.add(NOT_ANNOTATED, where, "no token has an entity tag")
        return dataclasses.replace(document, annotated=False)
    options.problems.add(UNKNOWN_TAGS, where, f"{unknown} token(s) of the text have no entity tag")
    return dataclasses.replace(document, labels=frozenset())


def read_doc_bin(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    with needs_extra("spacy"):
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab

    try:
        stored = DocBin().from_bytes(file.bytes())
    except (ValueError, LookupError, TypeError, zlib.error):
        raise LaminerError(f"{file.name} is not a whole DocBin. Save it again.") from None
    for number, doc in enumerate(stored.get_docs(Vocab()), 1):
        source = Source(file.name, number, "document")
        group = options.layer or ("sc" if "sc" in doc.spans and not doc.ents else None)
        for name in doc.spans.keys() - {group}:
            options.problems.add(
                NOT_ENTITIES, source, f"the span group {name} needs --layer {name}"
            )
        spans = doc.spans.get(group, ()) if group else doc.ents
        mentions = [Mention(span.start_char, span.end_char, span.label_) for span in spans]
        entities = place(doc.text, mentions, source, options.problems)
        unknown = sum(token.ent_iob == 0 for token in doc)
        if group:
            unknown = 0 if group in doc.spans else len(doc)
        document = Document(doc.text, entities, source=source)
        yield _with_unknown(document, unknown, len(doc), options)


def read_iob(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    grid = columns.Grid([[], []])
    for number, line in enumerate(file.lines(), 1):
        if tokens := line.split():
            grid.sentences.append(token_table.Sentence(len(grid.lines)))
        for token in tokens:
            if not (match := _IOB_TOKEN.fullmatch(token)):
                raise LaminerError(
                    f"{file.name}, line {number}: {shorten(token)} has no tag. Write each token "
                    "as Oslo|B-LOC."
                )
            grid.columns[0].append(match[1])
            grid.columns[1].append(match[2])
            grid.lines.append(number)
    return conll.read_grid(grid, file.name, options)
