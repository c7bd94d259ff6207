from hypothesis import given
from hypothesis import strategies as st

from laminer.text.phrases import PhraseMatcher

WORDS = st.lists(st.sampled_from(["a", "b", "é", "-"]), min_size=1, max_size=4).map(" ".join)


@given(st.sets(WORDS), st.lists(WORDS).map(" ".join))
def test_the_matcher_finds_what_brute_force_finds(phrases, text):
    expected = {
        (start, start + len(phrase), phrase)
        for phrase in phrases
        for start in range(len(text))
        if text.startswith(phrase, start)
    }
    assert set(PhraseMatcher((phrase, phrase) for phrase in phrases).find_all(text)) == expected


@given(st.text(st.characters(codec="latin-1") | st.just(" ")))
def test_the_shortcuts_cut_a_phrase_as_the_tokenizer_cuts_a_text(phrase):
    assert list(PhraseMatcher([(f"a{phrase}", 1)]).find_all(f"é a{phrase}"))
