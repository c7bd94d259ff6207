"""CoNLL-style columns: a token per line, a blank line after each sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.formats.columns import boundaries, layout, token_table
from laminer.formats.columns.grid import (
    DOCUMENT_MARK,
    DOCUMENT_MARKS,
    Grid,
    looks_like_columns,
    parse_grid,
)
from laminer.formats.columns.tags import tag_layers
from laminer.formats.format import Format
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.losses import PARTIAL, one_kind, storable
from laminer.formats.options import ReadOptions, WriteOptions
from laminer.text import schemes
from laminer.text.alignment import covered_tokens
from laminer.text.overlaps import assign_layers
from laminer.text.tokens import TokenizerSettings, tokenize

SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes")


def detect(file: InputFile, options: ReadOptions) -> bool:
    marked = file.opening().startswith(DOCUMENT_MARKS)
    return suffix(file.path) in SUFFIXES or marked or looks_like_columns(file.head())


def read(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    text = boundaries.bounded_text(file, [line.split() for line in file.head()])
    return read_grid(parse_grid(text, file.name), file.name, options)


def read_grid(grid: Grid, name: str, options: ReadOptions) -> Iterator[Document]:
    if not grid.lines:
        return
    grid = layout.with_heading_apart(grid, name, options)
    token, tag_columns = layout.tokens_and_tags(grid, name, options)
    layers = [
        layer
        for column in tag_columns
        for layer in tag_layers(grid.columns[column], grid.lines, name, options)
    ]
    words = layout.bare_words(grid.columns[token], name)
    boundaries.add_stated_ends(grid, words, layers, {token, *tag_columns})
    table = token_table.TokenTable(words, layers, grid.lines, grid.sentences, grid.labels)
    yield from token_table.documents(table, name, options)


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    """Token and tag, separated by a tab. Of overlapping entities the outermost is kept."""
    scheme = schemes.scheme_named(options.scheme)
    for document in one_kind(documents, options.losses):
        yield _table(document, scheme, options.losses)


def _table(document: Document, scheme: str, losses: Counter[str]) -> str:
    if document.sentences is None:
        document = _tokenized_at_entities(document)
    tokens = tokenize(document, TokenizerSettings())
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
    rows = [f"{DOCUMENT_MARK}\tO" if document.annotated else DOCUMENT_MARK]
    for index, (word, tag) in enumerate(zip(tokens.words, tags, strict=True)):
        if index in starts:
            rows.append("")
        word = " ".join(storable(word, losses).replace("\t", " ").splitlines())
        rows.append(f"{word}\t{tag}" if document.annotated else word)
    return "\n".join(rows) + "\n\n"


def _tokenized_at_entities(document: Document) -> Document:
    """Give raw text tokens, with further cuts at entity edges so that columns can hold them."""
    tokens = tokenize(document, TokenizerSettings())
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


FORMAT = Format(
    "conll",
    read,
    detect=detect,
    write=write,
    output_suffixes=(*SUFFIXES, ".tsv"),
    lacks=("ids", "other keys", "scores", "white space", PARTIAL),
    aliases=("germeval", "uner", "hipe"),
)
