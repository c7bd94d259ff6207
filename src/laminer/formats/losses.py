"""What writers share when a format cannot hold all of a document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from laminer.documents import Document

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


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
