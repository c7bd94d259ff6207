"""A pool of unlabelled texts, from which some are chosen or all are learned."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.formats.io.inputs import is_file
from laminer.formats.options import ReadOptions
from laminer.formats.reading import is_path, read_whole

logger = logging.getLogger(__name__)


def read_pool(items: Iterable[PathLike | Document], options: ReadOptions) -> list[Document]:
    """The distinct texts that are not blank."""
    documents: list[Document] = []
    for item in items:
        if isinstance(item, Document):
            documents.append(item)
        elif is_path(item):
            documents += _read(item, options)
        else:
            raise LaminerError(f"Give unlabelled text as paths or Documents, not {item!r:.60}.")
    return without(documents, ())


def _read(path: PathLike, options: ReadOptions) -> list[Document]:
    """A pool of one text would leave no choice, so such a file is cut into paragraphs or lines."""
    documents = read_whole(path, options)
    if options.documents is None and is_file(path):
        for unit in ("paragraph", "line"):
            if len(documents) != 1 or "\n" not in documents[0].text.strip():
                break
            try:
                documents = read_whole(path, replace(options, documents=unit))
            except LaminerError:  # the format has no such unit
                break
            if len(documents) > 1:
                logger.info(f"Each {unit} of {path} is one text; --documents changes that.")
    return documents


def text_key(document: Document) -> str:
    """Texts count as the same if they differ only in white space, as tokenized copies do."""
    return "".join(document.text.split())


def without(documents: Iterable[Document], others: Iterable[Document]) -> list[Document]:
    """The first of each text that is not blank and not among `others`."""
    seen, kept = {"", *map(text_key, others)}, []
    for document in documents:
        if (key := text_key(document)) not in seen:
            seen.add(key)
            kept.append(document)
    return kept
