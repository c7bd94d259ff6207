"""Unlabelled text, as the functions that train on it take it."""

from laminer import formats
from laminer.documents import Document
from laminer.formats.options import ReadOptions
from laminer.training.api import Data


def read_texts(texts: Data, options: ReadOptions) -> list[Document]:
    documents: list[Document] = []
    for item in formats.as_items(texts):
        if isinstance(item, Document):
            documents.append(item)
        else:
            documents += formats.stream(item, options)
    return documents
