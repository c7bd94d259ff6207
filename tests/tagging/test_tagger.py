import gc
import itertools
import tracemalloc
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from toy import assert_same_entities, marked, spans

import laminer
from laminer import Document, Entity, LaminerError
from laminer.backends import onnx
from laminer.decoding.chains import MAX_CHAIN
from laminer.features.batches import WindowSettings
from laminer.features.passages import MARGIN

PASSAGE_TOKENS, ROW_TOKENS = WindowSettings().passage_tokens, WindowSettings().row_tokens
TEXTS = [document.text for document in toy.corpus(40, seed=2)]


@pytest.fixture(
    scope="module", params=["toy_model", pytest.param("trained_model", marks=pytest.mark.slow)]
)
def stored_or_trained(request):
    return laminer.load(request.getfixturevalue(request.param))


def filler(n_words):
    return "".join(itertools.islice(itertools.cycle(["and ", "so ", "on "]), n_words))


@pytest.mark.parametrize(
    "markup",
    [
        "See \u200c [Mara Voss|PER]",
        "Hi.\r\n[Oslo|LOC] won.",
        "Meet [Jose\u0301|PER] now",
        "Dear\xa0[Mara\xa0Voss|PER],",
        "We met [Mara\nVoss|PER].\n",
        "Call [Mara Voss|PER].",
        "Ask [Tim O\u02bcDell|PER]\u2019s team",
        "我住在[北京|LOC]",
        "Paid by [ACME|ORG]\n[BETA LLC|ORG] today.",
        "Paid by [ACME BETA LLC|ORG] today.",
        "He had [St. Anthony's fire|ILL] again.",
        "A [Lidocaine|DRUG]-induced rash.",
        "[Oslo|LOC] won. \ud83c",
        "Hi.\r\n\r\n[Oslo|LOC] won.",
    ],
    ids=ascii,
)
def test_exact_offsets(stored_or_trained, markup):
    expected = marked(markup)
    assert spans(stored_or_trained.tag(expected.text)) == spans(expected)


@given(st.lists(st.sampled_from(["Oslo", "Mara Voss", " ", "\n", "\ud83c", "\0"]) | st.text()))
@pytest.mark.slow
def test_entities_are_slices_of_any_text(tagger, pieces):
    text = "".join(pieces)
    document = tagger.tag(text)
    assert document.text == text
    for entity in document.entities:
        assert text[entity.start : entity.end] == entity.text == entity.text.strip()
        assert 0 <= entity.score <= 1


def test_composed_and_decomposed_text_give_the_same_entities(tagger):
    def found(form):
        entities = tagger.tag(unicodedata.normalize(form, "José flew to Zürich.")).entities
        return [(unicodedata.normalize("NFC", e.text), e.label, e.score) for e in entities]

    assert found("NFC") == found("NFD") != []


def test_a_document_keeps_all_but_its_entities(tagger):
    tokens = [["Ask", "\xad", "Mara", "Voss"], ["Oslo", "won"]]
    before = Document.from_tokens(tokens, entities=(Entity(0, 3, "OLD"),), id="a", meta={"k": 1})
    after = tagger.tag(before)
    assert [entity.text for entity in after.entities] == ["Mara Voss", "Oslo"]
    assert (after.id, after.meta, after.sentences) == ("a", {"k": 1}, before.sentences)


def test_no_entity_crosses_a_given_sentence_or_a_blank_line(tagger):
    for text in (Document.from_tokens([["Call", "Mara"], ["Voss", "."]]), "Call Mara\n\nVoss."):
        assert not any("\n" in entity.text for entity in tagger.tag(text).entities)


@pytest.mark.parametrize("edge", [ROW_TOKENS, MAX_CHAIN, PASSAGE_TOKENS, 4 * PASSAGE_TOKENS])
def test_a_name_is_found_once_and_whole_across_every_edge(tagger, edge):
    for before in range(edge - MARGIN - 2, edge + 3):
        text = filler(before) + "Mara Voss " + filler(2 * PASSAGE_TOKENS + 9)
        assert [entity.text for entity in tagger.tag(text).entities] == ["Mara Voss"]


def test_a_name_is_whole_when_a_row_ends_at_a_wrongly_guessed_sentence_end(tagger):
    for before in range(ROW_TOKENS - 8, ROW_TOKENS):
        text = filler(before) + "He had St. Anthony's fire again. " + filler(20)
        assert [entity.text for entity in tagger.tag(text).entities] == ["St. Anthony's fire"]


def test_long_sentences_are_read_to_their_end(tagger):
    middle = [*filler(1298).split(), "Mara", "Voss"]
    document = Document.from_tokens([["Oslo", "won", "."], middle, ["Call", "Karl", "."]])
    assert [e.text for e in tagger.tag(document).entities] == ["Oslo", "Mara Voss", "Karl"]


def test_batch_mates_change_nothing(tagger):
    texts = [*TEXTS, " ".join(TEXTS * 20), "x" * 200 + " Oslo", *TEXTS]
    alone = [tagger.tag(text) for text in texts]
    together = [*tagger.tag_many(texts), *list(tagger.tag_many(texts[::-1]))[::-1]]
    for first, second in zip(alone * 2, together, strict=True):
        assert_same_entities(first, second)


def test_empty_texts(tagger):
    results = tagger.tag_many(["Oslo won.", "", " \n"])
    assert [spans(document) for document in results] == [[(0, 4, "LOC")], [], []]
    assert tagger.tag("").entities == ()


def test_the_word_cache_changes_nothing(toy_model, monkeypatch):
    texts = ["Oslo " + "x" * 200, "Oslo", *TEXTS, " ".join(TEXTS)]
    monkeypatch.setattr(onnx, "CACHED_WORDS", 20)
    small = laminer.load(toy_model)
    for text in texts:
        assert_same_entities(small.tag(text), laminer.load(toy_model).tag(text))


def test_threads_share_one_model(toy_model, monkeypatch):
    monkeypatch.setattr(onnx, "CACHED_WORDS", 30)
    shared = laminer.load(toy_model)
    expected = [shared.tag(text) for text in TEXTS]
    with ThreadPoolExecutor(8) as pool:
        for first, second in zip(pool.map(shared.tag, TEXTS * 20), expected * 20, strict=True):
            assert_same_entities(first, second)


@pytest.mark.slow
def test_memory_stays_flat_over_unseen_words(toy_model, monkeypatch):
    monkeypatch.setattr(onnx, "CACHED_WORDS", 2000)
    tagger, numbers = laminer.load(toy_model), itertools.count()

    def memory_after(n_texts):
        for _ in range(n_texts):
            tagger.tag(" ".join(f"id{next(numbers)}" for _ in range(500)) + " " + "x" * 9999)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = memory_after(6), memory_after(60)
    finally:
        tracemalloc.stop()
    assert late - early < 500_000  # keeping 30,000 words would take ten times that


@pytest.mark.parametrize("text", ["x." * 50_000, "x" * 1_000_000, "🎉" * 10_000], ids=range(3))
def test_a_name_is_found_after_degenerate_text(tagger, text):
    assert tagger.tag(text + "\n\nCall Mara Voss.").entities[-1].text == "Mara Voss"


@pytest.mark.parametrize("text", ["Oslo won.", ""])
def test_an_endless_stream_is_tagged_as_it_comes(tagger, text):
    assert next(tagger.tag_many(itertools.repeat(text))).text == text


def test_a_late_fault_comes_after_the_earlier_results(tagger):
    results = tagger.tag_many(["Oslo won.", None])
    assert spans(next(results)) == [(0, 4, "LOC")]
    with pytest.raises(LaminerError, match="index 1 is None, not a text"):
        next(results)


def test_one_text_is_not_a_stream_of_letters(tagger):
    with pytest.raises(LaminerError, match="call tag"):
        tagger.tag_many("Oslo")
