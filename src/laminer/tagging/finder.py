"""One network and its CRF: texts in, entities out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from laminer.documents import Document, Entity
from laminer.features.batches import Reading
from laminer.features.passages import Passage, Window, batched, starts_within
from laminer.features.quantization import Floats
from laminer.tagging.chains import cut_chains
from laminer.tagging.decoder import Decoder
from laminer.tagging.pipeline import Task, results_in_order
from laminer.text.tokens import TokenRule, Tokens, tokenize

# Passages -> a call that runs the network on them, in any thread. That gives scores
# [tokens, layers, tags], and for a pairwise CRF those of tag pairs after them.
Scorer = Callable[[Sequence[Passage]], Callable[[], Floats]]
Finding = tuple[Document, Sequence[Entity]]  # a document as it was given, and what was found

_BATCH_SCORES = 1_000_000  # tokens × tags, which bounds memory under many labels


class _Job(NamedTuple):
    document: Document
    tokens: Tokens
    whole: Passage
    entities: list[Entity]


_Piece = tuple[_Job, Window]


class _Chain(NamedTuple):
    job: _Job
    start: int  # of the emissions, in the document
    emissions: Floats
    own: range  # entities that start here belong to this chain


class Finder:
    def __init__(
        self, rule: TokenRule, scorer: Scorer, decoder: Decoder, reading: Reading, threads: int = 1
    ) -> None:
        self._rule = rule
        self._scorer = scorer
        self._decoder = decoder
        self._reading = reading
        self._threads = threads
        self._batch_tokens = min(reading.batch_tokens, _BATCH_SCORES // decoder.start.size)

    @property
    def labels(self) -> tuple[str, ...]:
        return self._decoder.tags.labels

    def find(self, texts: Iterable[str | Document], min_score: float) -> Iterator[Finding]:
        """The best paths' entities or, given a `min_score`, all spans that reach it."""
        batches = batched(self._pieces(texts), _size, self._batch_tokens)
        unfinished: list[_Chain] = []  # the last chain of a document that goes on
        for batch, scores in results_in_order(map(self._task, batches), self._threads):
            if scores is not None:
                self._decode(self._chains(batch, scores, unfinished), min_score)
            for job, window in batch:
                if window.end == len(job.whole):
                    may_overlap = 0 < min_score < 0.5
                    yield (
                        job.document,
                        (_distinct if may_overlap else _properly_nested)(job.entities),
                    )

    def _pieces(self, texts: Iterable[str | Document]) -> Iterator[_Piece]:
        """Each document's passages; for one without tokens, an empty window."""
        for text in texts:
            document = text if isinstance(text, Document) else Document(text)
            tokens = tokenize(document, self._rule)
            job = _Job(document, tokens, Passage.of(tokens), [])
            for window in self._reading.passages(job.whole) if tokens else [Window(0, 0, 0, 0)]:
                yield job, window

    def _task(self, batch: list[_Piece]) -> Task[tuple[list[_Piece], Floats | None]]:
        passages = [job.whole.part(w.read_start, w.read_end) for job, w in batch if w.end]
        run = self._scorer(passages) if passages else lambda: None
        return Task(lambda: (batch, run()), sum(map(_size, batch)) < self._batch_tokens)

    def _chains(
        self, batch: list[_Piece], scores: Floats, unfinished: list[_Chain]
    ) -> list[_Chain]:
        """The chains that a batch completes. One that it does not is kept in `unfinished`."""
        chains = []
        offsets = accumulate((w.read_end - w.read_start for _, w in batch), initial=0)
        for (job, window), offset in zip(batch, offsets, strict=False):
            if not window.end:
                continue
            offset -= window.read_start
            emissions, lead = scores[offset + window.start : offset + window.end], 0
            if unfinished:
                held = unfinished.pop()
                emissions, lead = np.concatenate([held.emissions, emissions]), held.own.start
            first = window.end - len(emissions)
            blocks = starts_within(job.whole.block_starts, first, window.end)
            for a, start, end, b in cut_chains(emissions, blocks, lead, self._decoder.tags):
                chains.append(_Chain(job, first + a, emissions[a:b], range(start - a, end - a)))
            if window.end < len(job.whole):
                unfinished.append(chains.pop())
        return chains

    def _decode(self, chains: list[_Chain], min_score: float) -> None:
        if not chains:
            return
        emissions = np.concatenate([chain.emissions for chain in chains])
        lengths = [len(chain.emissions) for chain in chains]
        offsets, labels = np.cumsum([0, *lengths]), self.labels
        for layer in range(emissions.shape[1]):
            found = self._decoder.decode(emissions[:, layer], lengths, layer, min_score)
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
                job.entities.append(Entity(start, end, labels[label], text=text, score=score))


def _size(piece: _Piece) -> int:
    """Tokens, but such that a batch of empty texts or of giant words is bounded too."""
    job, window = piece
    characters = 0 if window.start else len(job.document.text)
    return max(window.end - window.start, 4 + characters // 50)


def _distinct(entities: list[Entity]) -> tuple[Entity, ...]:
    """Of a span that several layers offer, the surest."""
    in_order = sorted(entities, key=lambda entity: entity.score or 0)
    return tuple({(e.start, e.end, e.label): e for e in in_order}.values())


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
