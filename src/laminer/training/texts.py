"""Unlabelled text, as the functions that train on it take it."""

from laminer import formats
from laminer.documents import Document
from laminer.formats.options import ReadOptions
from laminer.training import Data


def read_texts(
    texts: Data, format: str | None, encoding: str, options: ReadOptions
) -> list[Document]:
    documents: list[Document] = []
    for item in formats.as_items(texts):
        if isinstance(item, Document):
            documents.append(item)
        else:
            documents += formats.stream(item, format, encoding, options)
    return documents
