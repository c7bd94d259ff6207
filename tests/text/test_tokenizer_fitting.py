import pytest
from toy import marked

import laminer
from laminer import Document
from laminer.text.tokenizer_fitting import fit_tokenizer
from laminer.text.tokens import split_text

TEXT = "Prof. Voss's Oslo-based firm won 1.5 m in the U.S. for @mara"


@pytest.mark.parametrize(
    "tokens",
    [
        "Prof. Voss 's Oslo-based firm won 1.5 m in the U.S. for @mara",
        "Prof . Voss ' s Oslo - based firm won 1 . 5 m in the U . S . for @ mara",
        "Prof. Voss's Oslo - based firm won 1.5 m in the U.S. for @ mara",
    ],
)
def test_the_tokenizer_imitates_given_tokens(tokens):
    tokenizer = fit_tokenizer([Document.from_tokens([tokens.split()])])
    assert split_text(TEXT, tokenizer).words == tokens.split()


def test_a_corpus_of_characters():
    tokenizer = fit_tokenizer([Document.from_tokens([list("北京abc12")])])
    assert split_text("上海xy 3", tokenizer).words == list("上海xy3")


def test_raw_text_is_cut_where_its_entities_need_it_and_everywhere_alike():
    tokenizer = fit_tokenizer([marked("[Lidocaine|DRUG]-induced rash at AT&T")])
    assert split_text("well-known AT&T", tokenizer).words == ["well", "-", "known", "AT&T"]
    tokenizer = fit_tokenizer([marked("[Lidocaine|DRUG] and a well-known rash")])
    assert split_text("well-known", tokenizer).words == ["well-known"]


def test_a_gold_edge_inside_a_word_is_not_a_cut():
    tokenizer = fit_tokenizer([marked("pro[Oslo|LOC]")])
    assert split_text("proOslo", tokenizer).words == ["proOslo"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conll2003-en/eng.train", ["Oslo-based"]),
        ("ncbi-disease/conll-mtl/train.tsv", ["Oslo", "-", "based"]),
    ],
)
@pytest.mark.slow
def test_real_corpora(data, name, expected):
    tokenizer = fit_tokenizer(laminer.read(data / "corpora" / name))
    assert split_text("Oslo-based", tokenizer).words == expected
