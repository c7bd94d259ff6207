"""SciERC and DyGIE: sentences of tokens, and spans that count the document's tokens inclusively."""

from typing import Any

from laminer.documents import Document, Entity, Source, join_tokens
from laminer.errors import LaminerError
from laminer.formats.options import ReadOptions
from laminer.formats.records.fields import member, meta_of, strings, typed
from laminer.formats.records.tools.doccano import mention_of


def fits(record: dict[str, Any], options: ReadOptions) -> bool:
    sentences = record.get("sentences")
    return (
        isinstance(sentences, list)
        and all(isinstance(sentence, list) for sentence in sentences[:1])
        and ("ner" in record or "text" not in record)
    )


def read_record(record: Any, source: Source, options: ReadOptions) -> Document:
    text, sentences = join_tokens(
        strings(words, source) for words in member(record, "sentences", list, source)
    )
    tokens = [span for sentence in sentences for span in sentence]
    key = options.layer or "ner"
    entities = []
    for spans in member(record, key, list, source) if key in record else ():
        for span in typed(spans, list, f'each item of "{key}"', source):
            first, last, label, *_ = mention_of(span, source, options)
            if not 0 <= first <= last < len(tokens):
                raise LaminerError(
                    f"{source}: the entity {span} is outside the {len(tokens)} tokens. Its numbers "
                    "count the whole document's tokens from 0, and include the last."
                )
            start, end = tokens[first][0], tokens[last][1]
            entities.append(Entity(start, end, label, text=text[start:end]))
    return Document(
        text,
        tuple(entities),
        id=record.get("doc_key"),
        meta=meta_of(record, options, "doc_key", "sentences", key),
        sentences=sentences,
        annotated=key in record,
        source=source,
    )
