import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from laminer.features.batches import FIRST_TOKEN, WindowSettings, make_batch
from laminer.features.passages import MARGIN, Passage
from laminer.features.word_cache import WordCache
from laminer.text.tokens import TokenizerSettings, split_text

TEXTS = st.lists(st.sampled_from(["a ", "B ", "a " * 20, ". ", "\n\n"]), max_size=30).map("".join)


def passage(text):
    return Passage.of(split_text(text, TokenizerSettings()))


@given(TEXTS, st.integers(1, 30))
def test_windows_tile_the_text_and_overlap_where_an_entity_could_cross(text, limit):
    whole = passage(text)
    windows = list(whole.windows(limit))
    assert [i for w in windows for i in range(w.start, w.end)] == list(range(len(whole)))
    for window in windows:
        assert window.end - window.start <= 2 * limit
        assert (window.read_start == window.start) == (window.start in whole.block_starts)


@given(st.lists(TEXTS, min_size=1, max_size=5), st.integers(1, 30))
def test_each_token_has_its_slot(texts, limit):
    batch = make_batch([passage("x " + text) for text in texts], WindowSettings(row_tokens=limit))
    held = batch.tokens["lanes"].flatten()[batch.tokens["slots"]]
    assert (held - FIRST_TOKEN).tolist() == list(range(len(batch.tokens["word_ids"])))


@given(st.lists(TEXTS, min_size=1, max_size=5), st.integers(1, 30))
def test_sentence_rows_hold_each_token_and_stay_within_their_sentence(texts, limit):
    window_settings = WindowSettings(by_sentence=True, row_tokens=limit)
    tokens = make_batch([passage("x " + text) for text in texts], window_settings).tokens
    rows = tokens["rows"]
    assert rows[tokens["row_ids"], tokens["positions"]].tolist() == list(
        range(len(tokens["row_ids"]))
    )
    assert tokens["passages"][tokens["passage_ids"], tokens["row_positions"]].tolist() == list(
        range(len(rows))
    )
    assert (tokens["sentences"][rows[:, 0]] == tokens["sentences"][rows[:, -1]]).all()
    assert rows.shape[1] <= max(2 * limit, limit + 2 * MARGIN)


def test_a_passage_has_a_bounded_number_of_sentences():
    windows = passage("a\n\n" * 25).windows(100, max_sentences=10)
    assert [window.end for window in windows] == [10, 20, 25]


def test_mentions_ignore_case_and_never_cross_passages():
    mentions = make_batch([passage("Oslo x OSLO"), passage("Oslo")], WindowSettings()).tokens[
        "mentions"
    ]
    assert mentions[0] == mentions[2]
    assert len(set(mentions)) == 3


def test_the_cache_is_bounded_and_always_right():
    computed = []

    def compute(words):
        computed.extend(words)
        return {"value": np.array([int(word) for word in words])}

    cache, generator = WordCache(compute, capacity=8), np.random.default_rng(0)
    cache(["1", "2"])
    cache(["2", "3"])
    assert computed == ["1", "2", "3"]
    for _ in range(200):
        numbers = generator.permutation(30)[: generator.integers(1, 12)].tolist()
        assert cache([str(number) for number in numbers])["value"].tolist() == numbers
        assert len(cache._slots) <= 8
