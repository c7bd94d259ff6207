import pytest
import toy
from toy import marked
from trainers import finish, start

import laminer
from laminer.features.lexicon import Lexicon
from laminer.text.tokens import TokenizerSettings

PHRASES = ["Bank of New York", "New York", "York Minster", "Oslo"]


@pytest.mark.parametrize(
    ("text", "partial", "expected"),
    [
        ("in OSLO and new york", False, "-S-BE"),
        ("Bank of New York Minster", False, "BIIE-"),  # the longer one
        ("New York Minster", False, "BE-"),  # the earlier one
        ("Bank of Oslo", False, "--S"),
        ("Bank of Oslo", True, "BIS"),
        ("the Bank", True, "--"),  # under half of its phrase
        ("of New York", True, "-BE"),  # exact before partial
    ],
)
def test_matches(text, partial, expected):
    lexicon = Lexicon.build([(phrase, "place") for phrase in PHRASES], TokenizerSettings(), partial)
    rows = lexicon.match(text.split())
    assert "".join("BIES"[row.argmax()] if row.any() else "-" for row in rows) == expected


def test_categories_match_apart():
    lexicon = Lexicon.build([("New York", "city"), ("York", "name")], TokenizerSettings(), False)
    assert lexicon.match(["New", "York"]).tolist() == [
        [1, 0, 0, 0, 0, 0, 0, 0],
        [0, 0, 1, 0, 0, 0, 0, 1],
    ]


@pytest.mark.slow
def test_a_list_decides_names_that_nothing_else_can(file):
    names = toy.invented_names(500)
    documents = [
        marked(f"We tried [{name}|DRUG] today." if index % 2 else f"We tried {name} today.")
        for index, name in enumerate(names)
    ]
    lexicon = [str(file("\n".join(names[1::2]), "drugs.txt"))]
    tagger = finish(start(documents[:400], lexicon=lexicon, epochs=4, swap_names_prob=0.0))
    assert laminer.evaluate(documents[400:], tagger.tag_many(documents[400:])).f1 > 0.95


def test_a_lexicon_follows_a_finer_tokenizer():
    lexicon = Lexicon.build([("co-trimoxazole", "drug")], TokenizerSettings(), False)
    assert (
        lexicon.recut(TokenizerSettings(word_joiners="")).match(["co", "-", "trimoxazole"]).sum()
        == 3
    )


def test_ids_as_labels_are_refused():
    with pytest.raises(laminer.LaminerError, match="at most 250"):
        Lexicon.build([("a", str(number)) for number in range(251)], TokenizerSettings(), False)
