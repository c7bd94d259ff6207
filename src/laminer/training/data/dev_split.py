"""Holding out documents for dev scores when no dev set is given."""

import logging
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from laminer.documents import Document, Entity
from laminer.text.tokens import TokenizerSettings, tokenize

logger = logging.getLogger(__name__)

_MIN_DOCUMENTS = 10
_PIECE_TOKENS = 300


def split_dev(
    documents: Sequence[Document], share: float, seed: int
) -> tuple[list[Document], list[Document]]:
    """Training and dev documents. Equal texts stay together, and every label stays in training."""
    if not share:
        return list(documents), []
    groups = _groups(documents)
    if len(groups) < _MIN_DOCUMENTS:
        groups = _groups([piece for document in documents for piece in _pieces(document)])
    if len(groups) < _MIN_DOCUMENTS:
        logger.warning("There is too little text to hold some out, so there are no dev scores.")
        return list(documents), []

    def labels(group: list[Document]) -> Counter[str]:
        return Counter(entity.label for document in group for entity in document.entities)

    remaining = labels([document for group in groups for document in group])
    held_out: set[int] = set()
    for index in np.random.default_rng(seed).permutation(len(groups)).tolist():
        if len(held_out) >= share * len(groups):
            break
        counts = labels(groups[index])
        if all(count < remaining[label] for label, count in counts.items()):
            held_out.add(index)
            remaining -= counts
    training = [d for index, group in enumerate(groups) if index not in held_out for d in group]
    dev = [document for index in sorted(held_out) for document in groups[index]]
    if not any(document.entities for document in dev):
        logger.warning("There are too few entities to hold some out, so there are no dev scores.")
        return list(documents), []
    logger.info(f"No dev set was given: {len(dev):,} document(s) are held out for it.")
    return training, dev


def _groups(documents: Sequence[Document]) -> list[list[Document]]:
    groups = defaultdict(list)
    for document in documents:
        groups["".join(document.text.casefold().split())].append(document)
    return list(groups.values())


def _pieces(document: Document) -> Iterator[Document]:
    """A long document as several, cut before sentences where no entity goes across."""
    tokens = tokenize(document, TokenizerSettings())
    crossed = {offset for e in document.entities for offset in range(e.start + 1, e.end)}
    cuts, last = [0], 0
    for token in tokens.sentence_starts.tolist():
        if token - last >= _PIECE_TOKENS and tokens.starts[token] not in crossed:
            cuts.append(int(tokens.starts[token]))
            last = token
    given = [sentence for sentence in document.sentences or () if sentence]
    for start, end in pairwise([*cuts, len(document.text)]):
        first, stop = (bisect_left(given, edge, key=lambda s: s[0][0]) for edge in (start, end))
        sentences = document.sentences and tuple(
            tuple((a - start, b - start) for a, b in sentence) for sentence in given[first:stop]
        )
        first, stop = (
            bisect_left(document.entities, edge, key=lambda e: e.start) for edge in (start, end)
        )
        entities = tuple(
            Entity(entity.start - start, entity.end - start, entity.label, line=entity.line)
            for entity in document.entities[first:stop]
        )
        yield Document(
            document.text[start:end],
            entities,
            sentences=sentences,
            labels=document.labels,
            source=document.source,
        )
