"""From tokens and their tags to documents, for every format that comes as tokens."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from laminer.documents import Document, Entity, Source, Span
from laminer.formats.columns import grouping
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.formats.problems import Kind
from laminer.text import schemes

logger = logging.getLogger(__name__)

ILLEGAL_TAGS = Kind("illegal-tags", "Mend the tags, or name the right scheme with --scheme.")


@dataclass(slots=True)
class Sentence:
    first: int  # its first token in the table
    starts_document: bool = False
    document_id: str | int | None = None
    text: str | None = None  # as it was written, if the file says
    meta: Mapping[str, Any] | None = None
    source: Source | None = None  # by default the line of its first token


@dataclass(frozen=True)
class TokenTable:
    words: list[str]
    layers: list[list[str]]  # tags, outermost first; none if the file has only tokens
    lines: Sequence[int]  # of each token
    sentences: list[Sentence]
    labels: frozenset[str] | None = None
    written: str | None = None  # the text of a table that is one document, if the file has it


def documents(table: TokenTable, name: str, options: ReadOptions) -> Iterator[Document]:
    # A blank token needs a character, or it would have no offsets of its own.
    words = [word or " " for word in table.words] if "" in table.words else table.words
    edges = [*(sentence.first for sentence in table.sentences), len(words)]
    chunks = [c for tags in table.layers for c in _chunks(tags, table, edges, name, options)]
    if len(table.layers) > 1:
        chunks.sort(key=lambda chunk: (chunk[0], -chunk[1], chunk[2]))
    chunks.reverse()
    firsts = [*_document_starts(table, edges, name, options.documents), len(table.sentences)]
    parts = list(map(slice, edges, edges[1:]))  # each sentence's tokens

    @cache
    def spaced() -> tuple[list[str], tuple[Span, ...], list[tuple[Span, ...]]]:
        """For text that the file does not give: each sentence, all offsets, and each one's own."""
        spans = _joined_spans(words, [edges[first] for first in firsts])
        return [" ".join(words[part]) for part in parts], spans, [spans[part] for part in parts]

    for first, stop in pairwise(firsts):
        head, a, b = table.sentences[first], edges[first], edges[stop]
        text = table.written
        if head.text is not None:
            text = "\n".join([sentence.text or "" for sentence in table.sentences[first:stop]])
        if text is not None and (spans := find_words(text, words[a:b])):
            sentences = [spans[part.start - a : part.stop - a] for part in parts[first:stop]]
        else:
            lines, all_spans, by_sentence = spaced()
            text = "\n".join(filter(None, lines[first:stop]))
            spans, sentences = all_spans[a:b], by_sentence[first:stop]
        entities = []
        while chunks and chunks[-1][0] < b:
            token, token_stop, label, repaired = chunks.pop()
            start, end, line = spans[token - a][0], spans[token_stop - 1 - a][1], table.lines[token]
            quote = text[start:end]
            entities.append(Entity(start, end, label, text=quote, repaired=repaired, line=line))
        source = head.source or Source(name, table.lines[a], "line", table.lines[a:b])
        yield Document._derived(
            text=text,
            entities=tuple(entities),
            id=f"{name}:{source.line}" if head.document_id is None else head.document_id,
            meta=head.meta or {},
            sentences=tuple(filter(None, sentences)),
            annotated=bool(table.layers),
            labels=table.labels,
            source=source,
        )


def _joined_spans(words: list[str], document_edges: list[int]) -> tuple[Span, ...]:
    """Each token's offsets in its document, if one character lies between two tokens.

    Most pairs recur in other documents. Sharing them saves much memory, and the time to make them.
    """
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    starts = np.concatenate([[0], np.cumsum(lengths + 1)])
    starts = starts[:-1] - np.repeat(starts[document_edges[:-1]], np.diff(document_edges))
    keys, indices = np.unique(starts << 32 | (starts + lengths), return_inverse=True)
    pairs = zip((keys >> 32).tolist(), (keys & 0xFFFFFFFF).tolist(), strict=True)
    return tuple(np.fromiter(pairs, object, len(keys))[indices].tolist())


def _chunks(
    tags: list[str], table: TokenTable, edges: list[int], name: str, options: ReadOptions
) -> Iterator[tuple[int, int, str, bool]]:
    """Each entity's tokens, its label, and whether its tags had to be repaired.

    A run of tags between two Os decodes alike wherever it stands, and a file has few distinct runs.
    """
    inside = np.concatenate([[False], np.fromiter(tags, object, len(tags)) != "O", [False]])
    cut = np.zeros(len(tags) + 1, bool)
    cut[edges] = True
    starts = np.flatnonzero(inside[1:] & (cut | ~inside[:-1])).tolist()
    stops = np.flatnonzero(inside[:-1] & (cut | ~inside[1:])).tolist()
    runs = [tuple(tags[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    counts = Counter(runs)
    decoded = [(run, schemes.decode_tags(run)) for run in counts]
    scheme = schemes.scheme_named(options.scheme or schemes.detect_scheme(decoded, counts.values()))
    judged = {
        run: list(zip(chunks, schemes.well_formed(run, chunks, scheme), strict=True))
        for run, chunks in decoded
    }
    for offset, run in zip(starts, runs, strict=True):
        for (start, stop, label), legal in judged[run]:
            if not legal:
                options.problems.add(
                    ILLEGAL_TAGS,
                    Source(name, table.lines[offset + start]),
                    f"the tags {' '.join(run[start:stop][:6])} break the {scheme} scheme here, "
                    "and were read as conlleval reads them",
                )
            yield offset + start, offset + stop, label, not legal


def _document_starts(
    table: TokenTable, edges: list[int], name: str, unit: DocumentUnit | None
) -> Sequence[int]:
    sentences = table.sentences
    if unit is not None:
        return [0] if unit == "file" else range(len(sentences))
    if sentences[0].starts_document:
        return [index for index, sentence in enumerate(sentences) if sentence.starts_document]
    if grouping.is_running_text([table.words[a:b] for a, b in pairwise(edges)]):
        logger.info(
            f"{name} marks no documents. Neighbouring sentences share rare words, so every "
            f"{grouping.SENTENCES_PER_RUN} sentences make one document."
        )
        return range(0, len(sentences), grouping.SENTENCES_PER_RUN)
    logger.info(
        f"{name} marks no documents. Neighbouring sentences share few rare words, so each "
        "sentence is one document."
    )
    return range(len(sentences))


def find_words(text: str, words: list[str]) -> tuple[Span, ...] | None:
    """The tokens' offsets in the text as it was written, if it spells them."""
    end, find = 0, text.index
    try:
        spans = [(start := find(word, end), end := start + len(word)) for word in words]
    except ValueError:
        return None
    if "" in words:
        return None
    only_spaces_skipped = _visible(text[:end]) == _visible("".join(words))
    return tuple(spans) if only_spaces_skipped else None


def _visible(text: str) -> str:
    return "".join(text.replace(" ", "").split())  # much faster than splitting at each space
