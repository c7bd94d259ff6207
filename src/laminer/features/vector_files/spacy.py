"""The vectors of a spaCy pipeline's `vocab` folder, read without spaCy."""

import json
from pathlib import Path

import msgpack
import numpy as np

from laminer.errors import LaminerError
from laminer.features.vector_files.table import Table

_MULTIPLIER = 0xC6A4A7935BD1E995
_MASK = 2**64 - 1
# spaCy keys its own symbols by number and not by hash. These two runs hold all that are words.
_SYMBOL_RUNS = {
    64: """
    ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE
    HEAD SENT_START SPACY PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN
    PUNCT SCONJ SYM VERB X EOL SPACE
    """,
    380: """
    PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME PERCENT
    MONEY QUANTITY ORDINAL CARDINAL acomp advcl advmod agent amod appos attr aux auxpass cc
    ccomp complm conj cop csubj csubjpass dep det dobj expl hmod hyph infmod intj iobj mark meta
    neg nmod nn npadvmod nsubj nsubjpass num number oprd obj obl parataxis partmod pcomp pobj
    poss possessive preconj prep prt punct quantmod relcl rcmod root xcomp acl ENT_KB_ID MORPH
    ENT_ID IDX _
    """,
}
_SYMBOLS = {
    name: key for first, run in _SYMBOL_RUNS.items() for key, name in enumerate(run.split(), first)
}


def read(vocab: Path, max_rows: int) -> Table:
    row_of = msgpack.unpackb((vocab / "key2row").read_bytes(), strict_map_key=False)
    if not row_of:
        raise LaminerError(
            f"{vocab} has no table of words: the pipeline is a small one or uses floret vectors. "
            "Use one such as en_core_web_lg."
        )
    words = [*json.loads((vocab / "strings.json").read_text("utf-8")), *_SYMBOLS]
    rows = np.load(vocab / "vectors", mmap_mode="r", allow_pickle=False)[:max_rows]
    entries = ((word, row_of.get(string_key(word), max_rows)) for word in words)
    return Table([(word, row) for word, row in entries if row < len(rows)], rows)


def string_key(word: str) -> int:
    """spaCy's key for a string: MurmurHash64A of its UTF-8 bytes, with seed 1."""
    if word in _SYMBOLS:
        return _SYMBOLS[word]
    data = word.encode("utf-8", "replace")
    whole = len(data) - len(data) % 8
    value = 1 ^ (len(data) * _MULTIPLIER & _MASK)
    for start in range(0, whole, 8):
        block = int.from_bytes(data[start : start + 8], "little") * _MULTIPLIER & _MASK
        value = (value ^ ((block ^ block >> 47) * _MULTIPLIER & _MASK)) * _MULTIPLIER & _MASK
    if whole < len(data):
        value = (value ^ int.from_bytes(data[whole:], "little")) * _MULTIPLIER & _MASK
    value = (value ^ value >> 47) * _MULTIPLIER & _MASK
    return value ^ value >> 47
