"""A table with a row for each entity, which gives its sentence and what it is a mention of."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

from laminer.documents import Document
from laminer.formats.format import Format
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.formats.records.memory import stream_documents
from laminer.formats.tables.entity_table import write_rows
from laminer.text.name_groups import group_names
from laminer.text.tokens import TokenizerSettings, tokenize

COLUMNS = ("id", "start", "end", "label", "text", "score", "group", "name", "sentence")
# Without a limit, a text that has no full stops would be repeated in every row.
_MAX_CONTEXT = 500
_ABBREVIATIONS = """Mr Mrs Ms Dr Prof St Mt Jr Sr Gen Gov Sen Rep Rev Lt Col Capt Sgt Inc Corp Co
    Ltd Bros vs Jan Feb Aug Sept Oct Nov Dec Nr bzw ca Mme Sra Dra"""
_TOKENIZER = TokenizerSettings(abbreviations=tuple(_ABBREVIATIONS.split()), separate_items=True)


def mentions(documents: Document | Iterable[Document]) -> list[dict[str, Any]]:
    """A record for each entity, as `pandas.DataFrame` takes them.

    Args:
        documents: Tagged or annotated documents.

    Returns:
        Dicts with the document's `id` (or else its number from 1), and the entity's `start`,
            `end`, `label`, `text`, `score` and `sentence`. The mentions of one thing in a
            document share a `group` number and its fullest `name`.
    """
    rows = (row for own in _rows(stream_documents(documents, ReadOptions())) for row in own)
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return write_rows(COLUMNS, _rows(documents))


def _rows(documents: Iterable[Document]) -> Iterator[list[tuple[Any, ...]]]:
    for number, document in enumerate(documents, 1):
        key = number if document.id is None else document.id
        described = zip(document.entities, group_names(document), _sentences(document), strict=True)
        yield [
            (key, e.start, e.end, e.label, e.text, e.score, *group, sentence)
            for e, group, sentence in described
        ]


def _sentences(document: Document) -> Iterator[str]:
    """For each entity, all the sentences that it touches."""
    if not document.entities:
        return
    tokens, text = tokenize(document, _TOKENIZER), document.text
    edges = [0, *tokens.starts[tokens.sentence_starts[1:]].tolist(), len(text)]
    for entity in document.entities:
        start, end = (
            edges[bisect_right(edges, entity.start) - 1],
            edges[bisect_left(edges, entity.end)],
        )
        first, stop = max(start, entity.start - _MAX_CONTEXT), min(end, entity.end + _MAX_CONTEXT)
        yield "…" * (first > start) + text[first:stop].strip() + "…" * (stop < end)


FORMAT = Format(
    "mentions",
    write=write,
    output_suffixes=(".csv",),
    lacks=("other keys",),
    opening="\ufeff",
)
