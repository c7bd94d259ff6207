"""The papers' seven corpora, each as training, dev and test documents."""

from pathlib import Path

import numpy as np

import laminer
from laminer import Document

Splits = tuple[list[Document], list[Document], list[Document]]

_FILES = {
    "conll-en": ("conll2003-en/eng.{}", "train", "testa", "testb"),
    "conll-de": ("conll2003-de/{}.txt", "train", "dev", "test"),
    "conll-nl": ("conll2002-nl/ned.{}", "train", "testa", "testb"),
    "ncbi": ("ncbi-disease/conll-mtl/{}.tsv", "train", "devel", "test"),
    "scierc": ("scierc/flat-scibert/{}.txt", "train", "dev", "test"),
    "jnlpba": ("jnlpba/{}.tsv", "train", "valid", "test"),
}
NAMES = {
    "conll-en": "English",
    "conll-de": "German",
    "conll-nl": "Dutch",
    "wikigold": "Wikigold",
    "ncbi": "NCBI-disease",
    "scierc": "SciERC",
    "jnlpba": "JNLPBA",
}
TRAINING_TOKENS = {
    "conll-en": 204_000,
    "conll-de": 207_000,
    "conll-nl": 203_000,
    "wikigold": 27_000,
    "ncbi": 136_000,
    "scierc": 46_000,
    "jnlpba": 444_000,
}


def read_splits(corpora: Path, name: str) -> Splits:
    if name == "wikigold":  # the paper's split of 101, 22 and 22 documents is unpublished
        documents = laminer.read(corpora / "wikigold/wikigold.conll.txt")
        shuffled = [documents[i] for i in np.random.default_rng(0).permutation(len(documents))]
        return shuffled[:101], shuffled[101:123], shuffled[123:]
    pattern, *parts = _FILES[name]
    train, dev, test = (laminer.read(corpora / pattern.format(part)) for part in parts)
    return train, dev, test
