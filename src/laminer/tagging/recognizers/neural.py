"""A network and its CRF as a recognizer: tokens -> features -> emissions -> spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from laminer.backends import Backend
from laminer.backends.forking import fork_barrier
from laminer.backends.threads import emissions_in_order
from laminer.decoding.chains import cut_chains
from laminer.decoding.decoder import Decoder
from laminer.documents import Document, Entity
from laminer.features.batches import WindowSettings
from laminer.features.passages import Passage, Window, batched, starts_within
from laminer.features.quantization import Floats
from laminer.tagging.explanation import Explainer
from laminer.tagging.recognizers import Recognizer
from laminer.text.overlaps import reconciled
from laminer.text.tokens import UNKNOWN_SPACE, TokenizerSettings, Tokens, is_punctuation, tokenize

_BATCH_SCORES = 1_000_000  # tokens × tags, which bounds memory under many labels


class _Tokenized(NamedTuple):
    number: int  # of the document in its stream
    text: str
    tokens: Tokens
    whole: Passage


_Piece = tuple[_Tokenized, Window]


class _Chain(NamedTuple):
    document: _Tokenized
    start: int  # of the emissions, in the document's tokens
    emissions: Floats  # [tokens, layers, tags]
    own: range  # entities that start here belong to this chain


class EmittedBatch(NamedTuple):
    chains: list[_Chain]
    completed: list[int]  # the numbers of the documents that end in this batch


@dataclass(frozen=True, eq=False)
class NeuralRecognizer(Recognizer):
    """Finds `labels`, which for the older network of a fine-tuned model are only some it knows."""

    labels: tuple[str, ...]
    tokenizer: TokenizerSettings = field(repr=False)
    window_settings: WindowSettings = field(repr=False)
    backend: Backend = field(repr=False)
    decoder: Decoder = field(repr=False)
    explainer: Explainer | None = field(default=None, repr=False)

    def recognize(self, documents: Iterable[Document], min_score: float) -> Iterator[list[Entity]]:
        return self.decode(self.emit(documents), min_score)

    def emit(self, documents: Iterable[Document]) -> Iterator[EmittedBatch]:
        """Run the network. Its results can be decoded any number of times."""
        budget = min(self.window_settings.batch_tokens, _BATCH_SCORES // self.decoder.start.size)
        batches = (
            (batch, _passages(batch), sum(map(_size, batch)) >= budget)
            for batch in batched(self._pieces(documents), _size, budget)
        )
        unfinished: list[_Chain] = []  # the last chain of a document that goes on
        for batch, emissions in emissions_in_order(self.backend, batches):
            chains = [] if emissions is None else self._chains(batch, emissions, unfinished)
            yield EmittedBatch(chains, [d.number for d, w in batch if w.end == len(d.whole)])

    def decode(self, batches: Iterable[EmittedBatch], min_score: float) -> Iterator[list[Entity]]:
        """The best paths' entities or, given a `min_score`, all spans that reach it."""
        found: defaultdict[int, list[Entity]] = defaultdict(list)
        for chains, completed in batches:
            if chains:
                with fork_barrier:  # Python 3.11 locks the decoder's cached properties
                    self._add_entities(chains, min_score, found)
            for number in completed:
                entities = reconciled(found.pop(number, []), min_score, len(self.decoder.start))
                yield [entity for entity in entities if entity.label in self.labels]

    def _pieces(self, documents: Iterable[Document]) -> Iterator[_Piece]:
        """Each document's passages; for one without tokens, an empty window."""
        for number, document in enumerate(documents):
            tokens = tokenize(document, self.tokenizer)
            whole = Passage.of(tokens)
            tokenized = _Tokenized(number, document.text, tokens, whole)
            for window in self.window_settings.passages(whole) if tokens else [Window(0, 0, 0, 0)]:
                yield tokenized, window

    def _chains(
        self, batch: list[_Piece], scores: Floats, unfinished: list[_Chain]
    ) -> list[_Chain]:
        """The chains that a batch completes. One that it does not is kept in `unfinished`."""
        chains, tags = [], self.decoder.tags
        offsets = accumulate((w.read_end - w.read_start for _, w in batch), initial=0)
        for (document, window), offset in zip(batch, offsets, strict=False):
            if not window.end:
                continue
            offset -= window.read_start
            emissions, lead = scores[offset + window.start : offset + window.end], 0
            if unfinished:
                held = unfinished.pop()
                emissions, lead = np.concatenate([held.emissions, emissions]), held.own.start
            first = window.end - len(emissions)
            blocks = starts_within(document.whole.block_starts, first, window.end)
            for a, start, end, b in cut_chains(emissions, blocks, lead, tags):
                chains.append(
                    _Chain(document, first + a, emissions[a:b], range(start - a, end - a))
                )
            if window.end < len(document.whole):
                unfinished.append(chains.pop())
        return chains

    def _add_entities(
        self, chains: list[_Chain], min_score: float, found: defaultdict[int, list[Entity]]
    ) -> None:
        emissions = np.concatenate([chain.emissions for chain in chains])
        lengths = [len(chain.emissions) for chain in chains]
        offsets, labels = np.cumsum([0, *lengths]), self.decoder.tags.labels
        for layer in range(emissions.shape[1]):
            spans = self.decoder.decode(emissions[:, layer], lengths, layer, min_score)
            owners = offsets.searchsorted(spans.starts, side="right") - 1
            for owner, first, stop, label, score in zip(
                owners.tolist(),
                (spans.starts - offsets[owners]).tolist(),
                (spans.ends - offsets[owners]).tolist(),
                spans.labels.tolist(),
                spans.scores.round(6).tolist(),
                strict=True,
            ):
                (number, text, tokens, _), shift, _, own = chains[owner]
                a, b = tokens.starts.item(shift + first), tokens.ends.item(shift + stop - 1)
                if first in own and (text[a].isalnum() or self._allows(text[a:b], tokens)):
                    found[number].append(Entity(a, b, labels[label], text=text[a:b], score=score))

    def _allows(self, name: str, tokens: Tokens) -> bool:
        are_given = tokens.spacing[0] == UNKNOWN_SPACE
        return self.tokenizer.punctuation_entities or are_given or not is_punctuation(name)


def _passages(batch: list[_Piece]) -> list[Passage]:
    return [document.whole.part(w.read_start, w.read_end) for document, w in batch if w.end]


def _size(piece: _Piece) -> int:
    """Tokens, but such that a batch of empty texts or of giant words is bounded too."""
    document, window = piece
    characters = 0 if window.start else len(document.text)
    return max(window.end - window.start, 4 + characters // 50)
