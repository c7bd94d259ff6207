"""Wikipedia's prose for a teacher to label, from the 2016 sample of its dump that gensim ships."""

import bz2
import re
from collections.abc import Iterator

import mwparserfromhell
from gensim.corpora.wikicorpus import extract_pages
from gensim.test.utils import datapath

_DUMP = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
_NOTES = re.compile(r"<ref[^>]*/>|<ref.*?</ref>|<!--.*?-->|'{2,}", re.DOTALL)
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z]")  # inside a sentence
_MIN_WORDS, _MIN_CAPITALISED_SHARE = 15, 0.04


def _paragraphs() -> Iterator[str]:
    with bz2.open(datapath(_DUMP)) as dump:
        for _, markup, _ in extract_pages(dump, ("0",)):
            for line in _NOTES.sub("", markup).splitlines():
                if line[:1].isalpha():  # not a list, a table, a heading or a picture
                    yield " ".join(mwparserfromhell.parse(line).strip_code().split())


def wikipedia_texts() -> list[str]:
    """The paragraphs that are likely to hold names, and no rest of markup."""
    return [
        text
        for text in _paragraphs()
        if (n_words := len(text.split())) >= _MIN_WORDS
        and len(_CAPITALISED.findall(text)) >= _MIN_CAPITALISED_SHARE * n_words
        and text.endswith((".", '"'))
        and not re.search(r"[|{}<>=]|\[\[", text)
    ]
