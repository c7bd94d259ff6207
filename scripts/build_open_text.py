"""Rebuild the bundled text on which a fine-tuned model rehearses its old labels.

python scripts/build_open_text.py CORPORA
"""

import argparse
import gzip
from collections.abc import Mapping
from pathlib import Path

from building.english_text import pools
from building.open_text import ENGLISH_HELD_OUT, HeldOut, first_words, shuffled

from laminer import Document
from laminer.store.catalogue import OPEN_TEXT

WORDS = {"news": 90_000, "business": 40_000, "encyclopaedia": 50_000}
_MIN_CAPITALISED = 0.15


def has_names(passage: Document) -> bool:
    words = passage.text.split()
    return sum(word[0].isupper() for word in words[1:]) > _MIN_CAPITALISED * len(words)


def write(kinds: Mapping[str, list[Document]], held_out: HeldOut) -> None:
    passages = shuffled(
        passage
        for kind, n_words in WORDS.items()
        for passage in first_words(filter(held_out.allows, filter(has_names, kinds[kind])), n_words)
    )
    text = "\n\n".join(passage.text for passage in passages)
    OPEN_TEXT.write_bytes(gzip.compress(text.encode(), mtime=0))
    sources = "".join(f"{passage.id}\n" for passage in passages)
    OPEN_TEXT.with_name("sources.txt.gz").write_bytes(gzip.compress(sources.encode(), mtime=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    write(pools(corpora), HeldOut(corpora, ENGLISH_HELD_OUT))
