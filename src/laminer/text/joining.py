"""Many small documents as a few large ones."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from laminer.documents import Document, Entity

Located = tuple[Document, Entity]

_BATCH_CHARACTERS = 20_000


def in_batches(documents: Iterable[Document]) -> Iterator[tuple[Document, list[Located]]]:
    """Documents joined by blank lines, and each joined entity with the document that it is from.

    Tokenizing costs far more for each call than for each word.
    """
    for batch in _batches(documents):
        if len(batch) == 1:
            yield batch[0], [(batch[0], entity) for entity in batch[0].entities]
            continue
        offsets = accumulate((len(d.text) + 2 for d in batch), initial=0)
        placed = list(zip(batch, offsets, strict=False))
        entities = tuple(
            Entity(e.start + offset, e.end + offset, e.label, text=e.text)
            for d, offset in placed
            for e in d.entities
        )
        sentences = tuple(
            tuple([(start + offset, end + offset) for start, end in sentence])
            for d, offset in placed
            for sentence in d.sentences or ()
        )
        text = "\n\n".join(d.text for d in batch)
        joined = Document(
            text, entities, sentences=None if batch[0].sentences is None else sentences
        )
        yield joined, [(d, e) for d in batch for e in d.entities]


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        size += len(document.text) + 2
        if batch and (
            size > _BATCH_CHARACTERS or (document.sentences is None) != (batch[0].sentences is None)
        ):
            yield batch
            batch, size = [], len(document.text)
        batch.append(document)
    yield from [batch] if batch else ()
