"""Running the same call with the compiled core and without it."""

import os
from contextlib import contextmanager
from unittest import mock

from hypothesis import strategies as st

from laminer import core

# This fails if the core was not built, as tests of the fallback alone would prove too little.
INSTRUCTION_SETS = [kernels.name for kernels in core.extension.usable_kernels()]
BEST = INSTRUCTION_SETS[0]

_PIECES = [
    *"aZ1٣ .,-‐'’ʼ&@#/:;_)\"!?。…\t\n\r\v\x85\u2028\xa0\xad\0\x1cſßİǅ²中ก",
    *"\u0301\u200b\u200d\ud83c\udf89🇳🇴👍🏽",
    *[" ", " ", ". ", "\r\n", "\n\n", "-\n", "..", "--", "e.g.", "U.S.", "Mr.", "MR.", "Dr"],
    *["Oslo", "Mara Voss", "Karl", "new york", "Bank of Oslo\n", "A van B\n", "OSLO-BASED", "won"],
    *["n't", "N’T", "'s", "'LL", "’re", "do", "http://", "www.", "x.no/a_b", "1,000.5", "é"],
    *["&amp;", "&#39;", "&#x41;", "&#0;", "&#1;", "&#128;", "&#xfffe;", "&#55296;", "&nope;"],
    *["&NewLine;", "&Tab;", "&nvlt;", "&#9999999;", "x" * 70],
]
# Any code point that Python knows, lone surrogates too, among pieces that the rules look for
TEXTS = st.lists(
    st.one_of(*[st.sampled_from(_PIECES)] * 5, st.characters(exclude_categories=["Cn"])),
    max_size=40,
).map("".join)


@contextmanager
def using(name):
    with mock.patch.dict(os.environ, LAMINER_CORE=name):
        yield


def on_both(call, name=BEST):
    """The result with the core, and the result without it"""
    results = []
    for chosen in (name, "off"):
        with using(chosen):
            results.append(call())
    return results
