"""What writers share when a format cannot hold all of a document."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from laminer.documents import Document

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
PARTIAL = "which labels were annotated"
PARTS: dict[str, Callable[[Document], bool]] = {
    "ids": lambda d: d.id is not None and not (d.source and str(d.id).startswith(d.source.path)),
    "other keys": lambda d: bool(d.meta),
    "scores": lambda d: any(entity.score is not None for entity in d.entities),
    "given tokens": lambda d: d.sentences is not None,
    "white space": lambda d: d.sentences is None,
    "entities": lambda d: bool(d.entities),
    "the text around entities": lambda d: True,
    PARTIAL: lambda d: d.labels is not None,
}
NOT_IN_STANDOFF = ("other keys", "scores", "given tokens", PARTIAL)


def storable(text: str, losses: Counter[str]) -> str:
    """Text that a UTF-8 text file can hold, with the same offsets."""
    text, count = _UNSTORABLE.subn("\ufffd", text)
    losses["lone surrogates and null characters, which become \ufffd"] += count
    return text


def one_kind(documents: Iterable[Document], losses: Counter[str]) -> Iterator[Document]:
    """The annotated documents, or all if none is: side by side the rest would seem to be empty."""
    waiting, any_annotated = [], False
    for document in documents:
        if document.annotated:
            any_annotated = True
            yield document
        else:
            waiting.append(document)
    if any_annotated:
        losses["documents that are not annotated, which are left out"] += len(waiting)
    else:
        yield from waiting
