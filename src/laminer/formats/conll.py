"""CoNLL-style columns: a token per line, a blank line after each sentence."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from laminer.documents import Document, Entity, Sentences, Source, join_tokens
from laminer.errors import LaminerError
from laminer.formats import columns, grouping
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.text import schemes
from laminer.text.alignment import assign_layers, covered_tokens
from laminer.text.tokens import TokenRule, tokenize

logger = logging.getLogger(__name__)


class _Sentence(NamedTuple):
    block: columns.Block
    words: list[str]
    chunks: list[tuple[schemes.Chunk, bool]]  # each with whether its tags were well formed


def read(lines: Iterable[str], name: str, options: ReadOptions) -> Iterator[Document]:
    blocks = columns.read_blocks(list(lines), name)
    if not blocks:
        return
    layout = columns.find_layout(blocks, name)
    sentences = [_Sentence(b, [row[layout.token] for row in b.rows], []) for b in blocks]
    if columns.has_position_digits(word for sentence in sentences for word in sentence.words):
        logger.info("%s: the position digit after each character is left out.", name)
        for sentence in sentences:
            sentence.words[:] = [w[0] + w[1:].rstrip("0123456789") for w in sentence.words]
    for column in layout.tags:
        _read_tags(sentences, column, name, options.scheme)
    starts = _document_starts(sentences, name, options.documents)
    for start, end in pairwise([*starts, len(sentences)]):
        yield _document(sentences[start:end], name, annotated=bool(layout.tags))


def _read_tags(sentences: list[_Sentence], column: int, name: str, scheme: str | None) -> None:
    all_tags = ([row[column] for row in sentence.block.rows] for sentence in sentences)
    decoded = [(tags, schemes.decode_tags(tags)) for tags in all_tags]
    scheme = schemes.scheme_named(scheme) if scheme else schemes.detect_scheme(decoded)
    repaired_lines = []
    for sentence, (tags, chunks) in zip(sentences, decoded, strict=True):
        for chunk, legal in zip(chunks, schemes.well_formed(tags, chunks, scheme), strict=True):
            sentence.chunks.append((chunk, legal))
            if not legal:
                repaired_lines.append(sentence.block.lines[chunk.start])
    if repaired_lines:
        logger.warning(
            f"{name}, line {repaired_lines[0]}: these tags break the {scheme} scheme, and were "
            f"read as conlleval reads them ({len(repaired_lines):,} such entities in the file)."
        )


def _document_starts(
    sentences: Sequence[_Sentence], name: str, unit: DocumentUnit | None
) -> Sequence[int]:
    if unit is not None:
        return [0] if unit == "file" else range(len(sentences))
    if sentences[0].block.starts_document:
        return [i for i, sentence in enumerate(sentences) if sentence.block.starts_document]
    if grouping.is_running_text([sentence.words for sentence in sentences]):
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


def _document(sentences: Sequence[_Sentence], name: str, annotated: bool) -> Document:
    text, spans = _original_text(sentences) or join_tokens(s.words for s in sentences)
    entities = []
    for sentence, tokens in zip(sentences, spans, strict=True):
        for (first, stop, label), legal in sentence.chunks:
            start, end = tokens[first][0], tokens[stop - 1][1]
            entities.append(Entity(start, end, label, text=text[start:end], repaired=not legal))
    block = sentences[0].block
    return Document(
        text,
        tuple(entities),
        id=block.document_id or f"{name}:{block.lines[0]}",
        sentences=spans,
        annotated=annotated,
        source=Source(name, block.lines[0]),
    )


def _original_text(sentences: Sequence[_Sentence]) -> tuple[str, Sentences] | None:
    """The text of `# text = ` comments, if every sentence has one that spells its tokens."""
    lines, spans, offset = [], [], 0
    for block, words, _ in sentences:
        if block.text is None:
            return None
        tokens, end = [], 0
        for word in words:
            start = block.text.find(word, end)
            if start < 0 or not word or block.text[end:start].strip():
                return None
            end = start + len(word)
            tokens.append((offset + start, offset + end))
        lines.append(block.text)
        spans.append(tuple(tokens))
        offset += len(block.text) + 1
    return "\n".join(lines), tuple(spans)


def write(documents: Iterable[Document], scheme: str = "IOB2") -> Iterator[str]:
    """Token and tag, separated by a tab. Of overlapping entities the outermost is kept."""
    scheme = schemes.scheme_named(scheme)
    losses: Counter[str] = Counter()
    for document in documents:
        yield _table(document, scheme, losses)
    for cause, count in (+losses).items():
        logger.warning(f"Columns cannot hold {cause} ({count:,}). JSON lines would keep all.")


def _table(document: Document, scheme: str, losses: Counter[str]) -> str:
    if document.sentences is None:
        document = _tokenized_at_entities(document)
    tokens = tokenize(document, TokenRule())
    covered = covered_tokens(document.entities, tokens)
    chunks = [chunk for chunk, exact in covered if exact]
    outer = next(iter(assign_layers(chunks)[0]), [])
    losses["entities that end inside a token"] += len(covered) - len(chunks)
    losses["entities that overlap another"] += len(chunks) - len(outer)
    if scheme == "IO":
        merged = sum(schemes.touches(a, b) for a, b in pairwise(outer))
        losses["the edge between two entities of one label, in IO tags"] += merged
    for chunk in outer:
        if len(chunk.label.splitlines()) > 1 or "\t" in chunk.label:
            raise LaminerError(
                f"{document.place}: columns cannot hold the label {chunk.label!r}. Use JSON lines."
            )
    tags = schemes.encode_tags(outer, len(tokens), scheme)
    inside = {index for chunk in outer for index in range(chunk.start + 1, chunk.end)}
    starts = set(tokens.sentence_starts.tolist()) - inside
    rows = [f"{columns.DOCUMENT_MARK}\tO" if document.annotated else columns.DOCUMENT_MARK]
    for index, (word, tag) in enumerate(zip(tokens.words, tags, strict=True)):
        if index in starts:
            rows.append("")
        word = " ".join(word.replace("\t", " ").splitlines())
        rows.append(f"{word}\t{tag}" if document.annotated else word)
    return "\n".join(rows) + "\n\n"


def _tokenized_at_entities(document: Document) -> Document:
    """Give raw text tokens, with further cuts at entity edges so that columns can hold them."""
    tokens = tokenize(document, TokenRule())
    edges = {edge for entity in document.entities for edge in (entity.start, entity.end)}
    spans = list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    sentences = tuple(
        tuple(
            piece
            for start, end in spans[first:stop]
            for piece in pairwise([start, *filter(edges.__contains__, range(start + 1, end)), end])
        )
        for first, stop in pairwise([*tokens.sentence_starts.tolist(), len(tokens)])
    )
    return Document(
        document.text,
        document.entities,
        sentences=sentences,
        annotated=document.annotated,
        source=document.source,
    )
