import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from laminer.text.tokens import LINE_BREAK, NO_SPACE, SPACE, TokenizerSettings, split_text

NEWS = TokenizerSettings(abbreviations=("St", "Müll"))
SPLITTING = TokenizerSettings("", "", clitics=False, initials=False, links=False, repeats=False)
RULES = [NEWS, SPLITTING, TokenizerSettings(prefixes="@#"), TokenizerSettings(characters=True)]
ODD_TEXT = st.text(
    st.sampled_from("aAÉn t's’ʼ.-,1@#\n\r\xa0\u0301\u200c\u200d\xad京が🎉\ud83c") | st.characters()
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call Mara Voss.", "Call|Mara|Voss|."),
        ("Ask Tim OʼDell’s team", "Ask|Tim|OʼDell|’s|team"),
        ("Timʼs dogs' don't", "Tim|ʼs|dogs|'|do|n't"),
        ("Oslo-based AT&T -- up 1,000.5...", "Oslo-based|AT&T|--|up|1,000.5|..."),
        ("J. Voss, St. Olav, the U.S. and ST. X", "J.|Voss|,|St.|Olav|,|the|U.S.|and|ST.|X"),
        ("in Oslo.Then on example.org.", "in|Oslo|.|Then|on|example.org|."),
        ("(https://example.org/a?b=1).", "(|https://example.org/a?b=1|)|."),
        ("Meet Jose\u0301 now", "Meet|Jose\u0301|now"),
        ("दिल्ली", "दिल्ली"),
        ("我住在北京abc", "我|住|在|北|京|abc"),
        ("See \u200c Ma\xadra\u200bVoss\ufeff", "See|Ma\xadra|Voss"),
        ("Dear\xa0Mara\xa0Voss,", "Dear|Mara|Voss|,"),
        ("👩‍👩‍👧🇳🇴Oslo👍🏽\ud83c", "👩‍👩‍👧|🇳🇴|Oslo|👍🏽|\ud83c"),
    ],
)
def test_words(text, expected):
    assert split_text(text, NEWS).words == expected.split("|")


def test_a_tokenizer_can_split_at_all_punctuation():
    words = split_text("Oslo-based U.S. 1.5 it's", SPLITTING).words
    assert " ".join(words) == "Oslo - based U . S . 1 . 5 it ' s"


@given(ODD_TEXT, st.sampled_from(RULES))
def test_tokens_are_slices_that_skip_only_invisible_characters(text, tokenizer):
    tokens = split_text(text, tokenizer)
    assert [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)] == tokens.words
    assert all(word and word == word.strip() for word in tokens.words)
    gaps = zip([0, *tokens.ends], [*tokens.starts, len(text)], strict=True)
    skipped = "".join(text[a:b] for a, b in gaps)
    assert all(c.isspace() or unicodedata.category(c) in ("Cf", "Cc", "Cn") for c in skipped)


@pytest.mark.parametrize("tokenizer", RULES[:3])
def test_composed_and_decomposed_text_is_cut_alike(tokenizer):
    text = "É. Zoë's café.Été Müll. Ñandú-río が 서울 José. Él Á.É. né'd"
    composed, decomposed = (
        split_text(unicodedata.normalize(f, text), tokenizer) for f in ("NFC", "NFD")
    )
    assert [unicodedata.normalize("NFC", word) for word in decomposed.words] == composed.words
    assert decomposed.sentence_starts.tolist() == composed.sentence_starts.tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He left. "Why?" She stayed', ["He left.", '"Why?"', "She stayed"]),
        ("St. Olav and J. Voss won. e.g. this", ["St. Olav and J. Voss won. e.g. this"]),
        ("One\r\n\r\nTwo\r\nwrapped", ["One", "Two\r\nwrapped"]),
        ("我住在北京。你好！", ["我住在北京。", "你好！"]),
        (" \n", []),
    ],
)
def test_sentences(text, expected):
    tokens = split_text(text, NEWS)
    bounds = pairwise([*tokens.sentence_starts, len(tokens)])
    assert [text[tokens.starts[a] : tokens.ends[b - 1]] for a, b in bounds] == expected


@pytest.mark.parametrize("piece", ["x.", "e\u0301", "👍🏽\u200d"])
@pytest.mark.slow
def test_millions_of_joints_do_not_exhaust_the_pattern_engine(piece):
    assert split_text(piece * 3_000_000 + " Oslo", NEWS).words[-1] == "Oslo"


def test_white_space_and_paragraphs():
    tokens = split_text("a b,\r\nc\n \nd", NEWS)
    assert tokens.spacing.tolist() == [LINE_BREAK, SPACE, NO_SPACE, LINE_BREAK, LINE_BREAK]
    assert tokens.block_starts.tolist() == [0, 4]


@pytest.mark.parametrize(
    ("text", "n_tokens"),
    [
        ("x." * 31 * 2000, 2000),
        ("https://example.org/a" + "🎉" * 10_000, 10_001),
        ("x" * 1_000_000, 1),
        ("." * 200_000 + " " * 200_000, 1),
        ("a" + "\u200c" * 200_000 + " b", 2),
        ("?" * 100_000, 100_000),
    ],
    ids=range(6),
)
def test_text_that_makes_other_patterns_backtrack(text, n_tokens):
    assert len(split_text(text, NEWS)) == n_tokens
