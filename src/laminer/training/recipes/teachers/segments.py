"""Documents cut into the pieces that another library's model reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch

from laminer.documents import Document, Entity
from laminer.features.passages import Passage, batched
from laminer.layers.precision import has_bfloat16
from laminer.text.tokens import TokenizerSettings, tokenize

# Fine enough for the edges of any model's entities
_TOKENIZER = TokenizerSettings(word_joiners="&.'", separate_items=True)
_BATCH_CHARACTERS = 5000


class Segment(NamedTuple):
    """Whole sentences of one paragraph. Offsets are those of its document's text."""

    number: int  # of the document
    text: str
    starts: list[int]  # of its words
    ends: list[int]

    @property
    def words(self) -> list[str]:
        first = self.starts[0]
        return [
            self.text[a - first : b - first] for a, b in zip(self.starts, self.ends, strict=True)
        ]


def predict_by_segment(
    documents: Sequence[Document],
    max_words: int,
    predict: Callable[[list[Segment]], Iterable[Iterable[Entity]]],
) -> list[list[Entity]]:
    """`predict` gets segments of like length, so that it has little to pad."""
    segments = sorted(_segments(documents, max_words), key=lambda segment: len(segment.text))
    found: list[list[Entity]] = [[] for _ in documents]
    with torch.autocast("cpu", torch.bfloat16, has_bfloat16(torch.device("cpu"))), torch.no_grad():
        for batch in batched(segments, lambda segment: len(segment.text), _BATCH_CHARACTERS):
            for segment, entities in zip(batch, predict(batch), strict=True):
                found[segment.number] += entities
    return found


def _segments(documents: Sequence[Document], max_words: int) -> Iterator[Segment]:
    for number, document in enumerate(documents):
        tokens = tokenize(document, _TOKENIZER)
        whole = Passage.of(tokens)
        for first, stop in pairwise([*whole.block_starts, len(whole)]):
            for _, start, end, _ in whole.part(first, stop).windows(max_words):
                starts = tokens.starts[first + start : first + end].tolist()
                ends = tokens.ends[first + start : first + end].tolist()
                yield Segment(number, document.text[starts[0] : ends[-1]], starts, ends)
