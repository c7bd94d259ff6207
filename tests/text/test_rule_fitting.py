import pytest
from toy import marked

import laminer
from laminer import Document
from laminer.text.rule_fitting import fit_token_rule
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
def test_the_rule_imitates_given_tokens(tokens):
    rule = fit_token_rule([Document.from_tokens([tokens.split()])])
    assert split_text(TEXT, rule).words == tokens.split()


def test_a_corpus_of_characters():
    rule = fit_token_rule([Document.from_tokens([list("北京abc12")])])
    assert split_text("上海xy 3", rule).words == list("上海xy3")


def test_raw_text_is_cut_where_its_entities_need_it_and_everywhere_alike():
    rule = fit_token_rule([marked("[Lidocaine|DRUG]-induced rash at AT&T")])
    assert split_text("well-known AT&T", rule).words == ["well", "-", "known", "AT&T"]
    rule = fit_token_rule([marked("[Lidocaine|DRUG] and a well-known rash")])
    assert split_text("well-known", rule).words == ["well-known"]


def test_a_gold_edge_inside_a_word_is_not_a_cut():
    rule = fit_token_rule([marked("pro[Oslo|LOC]")])
    assert split_text("proOslo", rule).words == ["proOslo"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conll2003-en/eng.train", ["Oslo-based"]),
        ("ncbi-disease/conll-mtl/train.tsv", ["Oslo", "-", "based"]),
    ],
)
def test_real_corpora(data, name, expected):
    rule = fit_token_rule(laminer.read(data / "corpora" / name))
    assert split_text("Oslo-based", rule).words == expected
