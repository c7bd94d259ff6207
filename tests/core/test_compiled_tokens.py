"""The compiled tokenizer against the regular expression."""

import unicodedata

import numpy as np
from back_ends import TEXTS, on_both
from hypothesis import given, settings
from hypothesis import strategies as st

from laminer.text.tokens import TokenizerSettings, split_text

SWITCHES = ["clitics", "initials", "links", "repeats", "restore_words", "separate_items"]
NEWS = TokenizerSettings(abbreviations=("Mr", "Dr"), restore_words=True, separate_items=True)
# Compiling a pattern takes longer than matching it, so each rule gets many texts.
RULES = st.builds(
    TokenizerSettings,
    word_joiners=st.sampled_from(["", "-&.'", "-&.'/,:_+"]),
    digit_joiners=st.sampled_from(["", "-.,:/"]),
    abbreviations=st.sampled_from([(), ("Mr", "Dr", "e.g", "é")]),
    prefixes=st.sampled_from(["", "@#"]),
    characters=st.sampled_from([False] * 9 + [True]),
    **dict.fromkeys(SWITCHES, st.booleans()),
)


def assert_same_tokens(text, rule):
    def split():
        tokens = vars(split_text(text, rule))
        return {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in tokens.items()}

    compiled, expected = on_both(split)
    assert compiled == expected


@settings(max_examples=60)
@given(st.lists(TEXTS, min_size=4, max_size=8), RULES)
def test_every_rule_cuts_any_text_alike(texts, rule):
    for text in texts:
        assert_same_tokens(text, rule)


def test_characters_have_the_same_classes():
    """Only old characters, as a newer `regex` knows some that the pinned table does not."""
    assigned = [c for c in map(chr, range(0x20000)) if unicodedata.ucd_3_2_0.category(c) != "Cn"]
    assert_same_tokens(" ".join(f"a{c}b {c}. {c}" for c in assigned[::7]), NEWS)


def test_the_bounds_of_repeats():
    parts = ["a-" * 40 + "a", "a\u0301" * 120, "👍" + "\u0301" * 40, "http://" + "a" * 2100]
    parts += ["a.b.c.d.e.f.g.", "ab-\n" + " " * 81 + "c", "a" + " " * 81 + "\tb", "a.))))) B"]
    assert_same_tokens("\n".join(parts), NEWS)
