"""The unlabelled news, split into what students learn from and what speed is measured on."""

from pathlib import Path

import laminer
from laminer import Document


def _read(corpora: Path, name: str) -> list[Document]:
    return laminer.read(corpora / f"unlabelled/{name}.jsonl.gz")


def _is_prose(document: Document) -> bool:
    """Much of Reuters-21578 is tables of earnings."""
    words = document.text.split()
    return sum(any(map(str.isdigit, word)) for word in words) < 0.1 * len(words)


def teaching_texts(corpora: Path) -> list[Document]:
    bbc = [document for index, document in enumerate(_read(corpora, "bbc-news")) if index % 5]
    reuters = filter(_is_prose, _read(corpora, "reuters-21578"))
    return [*_read(corpora, "ag-news"), *bbc, *reuters]


def unseen_texts(corpora: Path) -> list[str]:
    """Every fifth BBC article, unless it is a copy of another."""
    seen = {document.text for document in teaching_texts(corpora)}
    return [d.text for d in _read(corpora, "bbc-news")[::5] if d.text not in seen]
