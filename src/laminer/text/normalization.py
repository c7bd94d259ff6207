"""One spelling for words that differ only in encoding or typography."""

import unicodedata

import regex

_PLAIN_PUNCTUATION = str.maketrans("‘’ʼ´“”„‐–—−", "''''\"\"\"----")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cs}]")


def normal_form(word: str) -> str:
    """The spelling that features and matches use. The document's own text is never changed."""
    if word.isascii():
        return word
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", word).translate(_PLAIN_PUNCTUATION))
