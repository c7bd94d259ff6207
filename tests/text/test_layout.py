import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import marked, spans

import laminer
from laminer import Document
from laminer.text.tokenizer_fitting import fit_tokenizer
from laminer.text.tokens import TokenizerSettings, split_text

AWARE = TokenizerSettings(restore_words=True, separate_items=True)
PIECES = ["a", "Ab", " ", "\n", "\r\n", "\t", "-", "&", "&amp;", "&#10;", "&#x1F389;", "&#0;", ";"]


@pytest.mark.parametrize(
    ("text", "words", "written"),
    [
        ("&quot;O&#39;Dell&quot;", ['"', "O'Dell", '"'], ["&quot;", "O&#39;Dell", "&quot;"]),
        ("Z&uuml;rich&nbsp;AG", ["Zürich", "AG"], ["Z&uuml;rich", "AG"]),
        ("R&D; &nothing;", ["R&D", ";", "&", "nothing", ";"], None),
        ("Copen-\r\n  hagen won", ["Copenhagen", "won"], ["Copen-\r\n  hagen", "won"]),
        ("pro-\nEU e-\nmail", ["pro", "-", "EU", "e", "-", "mail"], None),
        ("end-\n\nnext", ["end", "-", "next"], None),
    ],
)
def test_words_are_restored_and_offsets_stay_those_of_the_text(text, words, written):
    tokens = split_text(text, AWARE)
    assert tokens.words == words
    places = zip(tokens.starts, tokens.ends, strict=True)
    assert [text[start:end] for start, end in places] == (written or words)


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_tokens_stay_in_order_inside_any_text(text):
    tokens = split_text(text, AWARE)
    places = tuple(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
    assert Document(text, sentences=(places,)).sentences == (places,)  # it checks them
    assert set(tokens.block_starts) <= set(tokens.sentence_starts) <= set(range(len(tokens)))


@pytest.mark.parametrize(
    ("text", "firsts"),
    [
        ("Ann Lee\tBo Yu \t7", ["Ann", "Bo", "7"]),
        ("Oslo\r\nLima\r\nNew York\r\n", ["Oslo", "Lima", "New"]),
        ("Bank 24\nOslo\nLima\nNew York\nal-Ram", ["Bank", "Oslo", "Lima", "New", "al-Ram"]),
        ("Regards,\nAnn Lee\nLuis van Dijk", ["Regards", "Luis"]),
        ("We met Ann\n\tLee there.", ["We"]),
        ("Ann\nLee", ["Ann"]),
        ("Protests Grow In New\nYork And Lima", ["Protests"]),
    ],
)
def test_where_items_begin(text, firsts):
    tokens = split_text(text, AWARE)
    assert [tokens.words[index] for index in tokens.block_starts] == firsts


def test_training_data_that_contradicts_a_setting_turns_it_off():
    usual = fit_tokenizer([marked("[Oslo|LOC] won.")])
    assert (usual.restore_words, usual.separate_items) == (True, True)
    assert not usual.punctuation_entities
    assert not fit_tokenizer([marked("[Baker Street\nNew York|ADDRESS]")]).separate_items
    assert not fit_tokenizer([marked("[Lidocaine|DRUG]-\ninduced")]).restore_words
    assert fit_tokenizer([marked("5 [%|UNIT]")]).punctuation_entities


@pytest.mark.parametrize(
    "markup",
    [
        "They asked [Helen\nMarwick|PER] to write.\n\nBest regards,\n[Laura Penhale|PER]\n"
        "[Martin Ashgrove|PER]\n[Thomas Wexley|PER]\n",
        "[Helen Marwick|PER]\t[Peter Dunmore|PER]\t[Sarah Olwen|PER]",
        "&quot;[Helen Marwick|PER]&quot; met [Sean O&#39;Dwyer|PER] in [London|LOC].",
        "They flew to [Copen-\nhagen|LOC] and met the minister [Helen Mar-\nwick|PER].",
        "Dinner @ [Lisbon|LOC] with @ [Peter|PER]",
    ],
)
def test_the_bundled_model_reads_layouts(english, markup):
    assert spans(english.tag(marked(markup).text)) == spans(marked(markup))


def test_a_model_that_was_stored_without_these_settings_does_not_get_them(toy_model):
    assert "restore_words" not in json.loads((toy_model / "model.json").read_text())["token_rule"]
    tokenizer = laminer.load(toy_model).folder.manifest.token_rule
    tokens = split_text("A&amp;B\tCo-\npen", tokenizer)
    assert (tokens.words, len(tokens.block_starts)) == (["A&amp", ";", "B", "Co", "-", "pen"], 1)
    assert tokenizer.punctuation_entities
