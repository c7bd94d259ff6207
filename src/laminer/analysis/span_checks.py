"""Faults of single spans: off the tokens, doubled, or across one another."""

import logging
from collections.abc import Sequence
from itertools import pairwise

from laminer.documents import Document, Entity, Span
from laminer.errors import shorten
from laminer.formats.problems import Kind, Problems
from laminer.text.alignment import covered_tokens, crosses_block, trimmed_span
from laminer.text.joining import in_batches
from laminer.text.tokenizer_fitting import fit_tokenizer
from laminer.text.tokens import tokenize

MISALIGNED = Kind("misaligned", "It is not learned. Move its edges to those of the word.")
OVER_A_BREAK = Kind("over-a-break", "It is not learned. Split it.")
CROSSING = Kind("crossing", "The later one is not learned. Nest or separate the two.")
PADDED = Kind("padded", "Training and scoring ignore that white space.", logging.INFO)
DUPLICATE = Kind("duplicate", "It is learned and scored once. Remove one.")
TWO_LABELS = Kind("two-labels", "They are learned as nested. Remove one unless both are meant.")


def _quoted(entity: Entity) -> str:
    return f"{shorten(entity.text)} ({entity.label}, {entity.start}-{entity.end})"


def check_alignment(documents: Sequence[Document], problems: Problems) -> None:
    """Holds spans against the tokens that training on these documents would choose."""
    tokenizer = fit_tokenizer(documents)
    for joined, originals in in_batches(document for document in documents if document.entities):
        tokens = tokenize(joined, tokenizer)
        covered = covered_tokens(joined.entities, tokens)
        enclosing: list[tuple[Span, Entity]] = []
        for moved, (document, entity), (chunk, exact) in zip(
            joined.entities, originals, covered, strict=True
        ):
            place, (start, end) = document.place_of, trimmed_span(moved)
            if not exact:
                words = shorten(" ".join(tokens.words[chunk.start : chunk.end]))
                problems.add(
                    MISALIGNED, place(entity), f"{_quoted(entity)} starts or ends inside {words}"
                )
            elif chunk.end - chunk.start > 1 and crosses_block(chunk, tokens):
                message = f"{_quoted(entity)} runs over a given sentence's end or a blank line"
                problems.add(OVER_A_BREAK, place(entity), message)
            elif (start, end) != (moved.start, moved.end):
                problems.add(PADDED, place(entity), f"{_quoted(entity)} has white space at an edge")
            while enclosing and enclosing[-1][0][1] <= start:
                enclosing.pop()
            outer, other = enclosing[-1] if enclosing else ((start, end), entity)
            if outer[0] < start and outer[1] < end:
                problems.add(
                    CROSSING, place(entity), f"{_quoted(entity)} partly overlaps {_quoted(other)}"
                )
            else:
                enclosing.append(((start, end), entity))


def check_duplicates(documents: Sequence[Document], problems: Problems) -> None:
    for document in documents:
        for first, second in pairwise(document.entities):
            if (first.start, first.end) != (second.start, second.end):
                continue
            place = document.place_of(second)
            if first.label == second.label:
                problems.add(DUPLICATE, place, f"{_quoted(second)} is annotated twice")
            else:
                problems.add(TWO_LABELS, place, f"{_quoted(second)} is also {first.label}")
