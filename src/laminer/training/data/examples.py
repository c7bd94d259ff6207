"""Annotated documents to training examples: passages, with the tags that each token may have."""

import dataclasses
import logging
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from laminer.documents import Document, Entity
from laminer.errors import shorten
from laminer.features.batches import WindowSettings
from laminer.features.passages import MAX_SENTENCES, Passage, Window
from laminer.text.alignment import covered_tokens, crosses_block
from laminer.text.overlaps import assign_layers
from laminer.text.schemes import Chunk
from laminer.text.tagset import TagSet
from laminer.text.tokens import TokenizerSettings, tokenize

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    passage: Passage
    layers: list[list[Chunk]]  # by depth of nesting
    unknown: list[Chunk]  # tokens of entities that cannot be learned: any tag is allowed there
    labels: frozenset[str] | None  # those that were annotated; None means all
    document: int = 0  # which of the documents it comes from

    def __len__(self) -> int:
        return len(self.passage)

    def part(self, start: int, end: int) -> "Example":
        def touching(chunks: list[Chunk]) -> list[tuple[Chunk, bool]]:
            return [
                (Chunk(max(a - start, 0), min(b, end) - start, label), start <= a and b <= end)
                for a, b, label in chunks
                if a < end and b > start
            ]

        def near(layer: list[Chunk]) -> list[Chunk]:  # a layer's chunks are in order and apart
            return layer[max(bisect_left(layer, (start,)) - 1, 0) : bisect_left(layer, (end,))]

        layers = [touching(near(layer)) for layer in self.layers]
        return Example(
            self.passage.part(start, end),
            [[chunk for chunk, whole in layer if whole] for layer in layers],
            [chunk for chunk, _ in touching(self.unknown)]
            + [chunk for layer in layers for chunk, whole in layer if not whole],
            self.labels,
            self.document,
        )

    def sentences(self, limit: int) -> Iterator[Window]:
        """A window per sentence, or per several if an entity runs from one into the next."""
        inside = {t for layer in self.layers for a, b, _ in layer for t in range(a + 1, b)}
        starts = [start for start in self.passage.sentence_starts if start not in inside]
        return dataclasses.replace(self.passage, sentence_starts=starts).sentence_windows(limit)

    def allowed_tags(self, tags: TagSet, n_layers: int) -> NDArray[np.bool_]:
        """[tokens, layers, tags]. Outside entities, labels that nobody looked for are allowed."""
        allowed = np.zeros((len(self), n_layers, len(tags)), bool)
        if self.labels is not None:
            allowed[:] = np.array([label not in self.labels for label in tags.labels])[
                tags.label_of
            ]
        allowed[..., tags.outside] = True
        for start, end, _ in self.unknown:
            allowed[start:end] = True
        for layer, chunks in enumerate(self.layers):
            known = tags.encode(chunks, len(self))
            inside = np.flatnonzero(known != tags.outside)
            allowed[inside, layer] = False
            allowed[inside, layer, known[inside]] = True
        return allowed


def make_examples(
    documents: Sequence[Document],
    tokenizer: TokenizerSettings,
    max_nesting: int,
    *,
    quiet: bool = False,
) -> list[Example]:
    """One example per document that has tokens. What cannot be learned is counted and reported."""
    problems: defaultdict[str, list[tuple[Document, Entity]]] = defaultdict(list)
    examples = []
    for number, document in enumerate(documents):
        tokens = tokenize(document, tokenizer)
        usable, unknown = {}, []
        covered = covered_tokens(document.entities, tokens)
        for entity, (chunk, exact) in zip(document.entities, covered, strict=True):
            if exact and not crosses_block(chunk, tokens):
                usable[chunk] = entity
                continue
            unknown.append(chunk)
            cause = "runs over a given sentence's end or a blank line. Split it"
            cause = cause if exact else "starts or ends inside a token. Check its offsets"
            problems[cause].append((document, entity))
        layers, crossing = assign_layers(usable)
        for chunk in crossing:
            cause = "partly overlaps another entity. Nest or separate the two"
            problems[cause].append((document, usable[chunk]))
        for chunk in (chunk for layer in layers[max_nesting:] for chunk in layer):
            cause = f"is nested more than {max_nesting} deep. Raise the setting max_nesting"
            problems[cause].append((document, usable[chunk]))
        if len(tokens):
            passage = Passage.of(tokens)
            examples.append(
                Example(passage, layers[:max_nesting], unknown + crossing, document.labels, number)
            )
    for cause, cases in () if quiet else problems.items():
        document, entity = cases[0]
        logger.warning(
            f"{document.place_of(entity)}: {shorten(entity.text)} ({entity.start}-{entity.end}) "
            f"{cause}. Entities like this are not learned ({len(cases):,} in all)."
        )
    return examples


def cut_examples(examples: Sequence[Example], limit: int, by_sentence: bool) -> list[Example]:
    """Pieces that fit a batch. Each remembers the longer passage that it was cut from."""
    pieces = []
    for example in examples:
        for outer in WindowSettings().passages(example.passage):
            whole = example.part(outer.read_start, outer.read_end)
            windows = whole.passage.windows(limit, MAX_SENTENCES)
            for start, _, _, end in whole.sentences(limit) if by_sentence else windows:
                piece = whole.part(start, end)
                passage = dataclasses.replace(piece.passage, origin=(whole.passage, start))
                pieces.append(dataclasses.replace(piece, passage=passage))
    return pieces
