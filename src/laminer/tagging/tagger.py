"""Texts in, documents with entities out."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.features.batches import Reading
from laminer.features.passages import Passage, Window, batched, starts_within
from laminer.features.quantization import Floats
from laminer.tagging.chains import cut_chains
from laminer.tagging.decoder import Decoder
from laminer.text.tokens import TokenRule, Tokens, tokenize

# Passages -> scores [tokens, layers, tags], and for a pairwise CRF those of tag pairs after them
Scorer = Callable[[Sequence[Passage]], Floats]

_BATCH_SCORES = 1_000_000  # tokens × tags, which bounds memory under many labels


class _Job(NamedTuple):
    document: Document
    tokens: Tokens
    whole: Passage
    entities: list[Entity]


class _Chain(NamedTuple):
    job: _Job
    start: int  # of the emissions, in the document
    emissions: Floats
    own: range  # entities that start here belong to this chain


class Tagger:
    """A loaded model; get one from `laminer.load` or `laminer.train`. Threads may share it."""

    def __init__(self, rule: TokenRule, scorer: Scorer, decoder: Decoder, reading: Reading) -> None:
        self._rule = rule
        self._scorer = scorer
        self._decoder = decoder
        self._reading = reading
        self._batch_tokens = min(reading.batch_tokens, _BATCH_SCORES // decoder.start.size)
        # Decoding pays mostly per step along the longest chain, so it takes several batches.
        self._decoded_tokens = min(3 * reading.batch_tokens, _BATCH_SCORES // decoder.start.size)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._decoder.tags.labels

    def tag(self, text: str | Document) -> Document:
        """Find the entities of a text. A Document keeps all it has, except its entities."""
        return next(self.tag_many([text]))

    def tag_many(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """Tag texts in order, reading ahead by at most about 25,000 words."""
        if isinstance(texts, str | Document):
            raise LaminerError("tag_many takes several texts. For one, call tag.")
        return self._stream(texts)

    def _stream(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        def size(job: _Job) -> int:  # also bounds a batch of empty texts or of giant words
            return max(len(job.tokens), 4 + len(job.document.text) // 50)

        for jobs in batched(map(self._job, texts), size, self._decoded_tokens):
            budget = 1.2 * self._decoded_tokens  # jobs overshoot theirs, and should stay together
            for chains in batched(self._chains(jobs), lambda c: len(c.emissions), budget):
                self._decode(chains)
            for job in jobs:
                entities = _properly_nested(job.entities)
                yield dataclasses.replace(
                    job.document, entities=entities, annotated=True, labels=None
                )

    def _job(self, text: str | Document) -> _Job:
        document = text if isinstance(text, Document) else Document(text)
        tokens = tokenize(document, self._rule)
        return _Job(document, tokens, Passage.of(tokens), [])

    def _chains(self, jobs: list[_Job]) -> Iterator[_Chain]:
        """Score batch after batch of passages, and give the chains that each batch completes."""

        def size(piece: tuple[_Job, Window]) -> int:
            return piece[1].end - piece[1].start

        pieces = ((job, window) for job in jobs for window in self._reading.passages(job.whole))
        unfinished: list[_Chain] = []  # the last chain of a document that goes on
        for batch in batched(pieces, size, self._batch_tokens):
            passages = [job.whole.part(w.read_start, w.read_end) for job, w in batch]
            scored = self._scorer(passages)
            chains = []
            offsets = accumulate(map(len, passages), initial=0)
            for (job, window), offset in zip(batch, offsets, strict=False):
                offset -= window.read_start
                emissions, lead = scored[offset + window.start : offset + window.end], 0
                if unfinished:
                    held = unfinished.pop()
                    emissions, lead = np.concatenate([held.emissions, emissions]), held.own.start
                first = window.end - len(emissions)
                blocks = starts_within(job.whole.block_starts, first, window.end)
                for a, start, end, b in cut_chains(emissions, blocks, lead, self._decoder.tags):
                    chains.append(_Chain(job, first + a, emissions[a:b], range(start - a, end - a)))
                if window.end < len(job.whole):
                    unfinished.append(chains.pop())
            yield from chains

    def _decode(self, chains: list[_Chain]) -> None:
        emissions = np.concatenate([chain.emissions for chain in chains])
        lengths = [len(chain.emissions) for chain in chains]
        offsets = np.cumsum([0, *lengths])
        for layer in range(emissions.shape[1]):
            found = self._decoder.decode(emissions[:, layer], lengths, layer)
            owners = offsets.searchsorted(found.starts, side="right") - 1
            for owner, first, stop, label, score in zip(
                owners.tolist(),
                (found.starts - offsets[owners]).tolist(),
                (found.ends - offsets[owners]).tolist(),
                found.labels.tolist(),
                found.scores.round(6).tolist(),
                strict=True,
            ):
                job, shift, _, own = chains[owner]
                if first not in own:
                    continue
                start = job.tokens.starts.item(shift + first)
                end = job.tokens.ends.item(shift + stop - 1)
                text = job.document.text[start:end]
                job.entities.append(Entity(start, end, self.labels[label], text=text, score=score))


def _properly_nested(entities: list[Entity]) -> tuple[Entity, ...]:
    """Layers are decoded apart. Of two entities that coincide or cross, the first stays."""
    kept: dict[tuple[int, int, str], Entity] = {}
    open_ends: list[int] = []
    for entity in sorted(entities, key=lambda entity: (entity.start, -entity.end)):
        while open_ends and open_ends[-1] <= entity.start:
            open_ends.pop()
        if not open_ends or entity.end <= open_ends[-1]:
            kept.setdefault((entity.start, entity.end, entity.label), entity)
            open_ends.append(entity.end)
    return tuple(kept.values())
