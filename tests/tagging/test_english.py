import pytest
from toy import marked, spans

import laminer
from laminer.store.catalogue import BUNDLED


@pytest.mark.parametrize(
    "markup",
    [
        "[Mara Voss|PER] flew to [Oslo|LOC].",
        "[Microsoft|ORG] hired a [German|MISC] engineer.",
        "[MARA VOSS|PER] FLIES TO [OSLO|LOC] FOR TALKS",
        "just met [mara voss|PER] in [oslo|LOC] lol",
        "We met [Mara\nVoss|PER].\n",
        "See \u200c [Mara Voss|PER]",
        "Ask [Tim O\u02bcDell|PER]\u2019s team",
        "Hi.\r\n[Oslo|LOC] is cold. \ud83c",
    ],
    ids=ascii,
)
def test_names_are_found(english, markup):
    expected = marked(markup)
    assert spans(english.tag(expected.text)) == spans(expected)


def test_labels_and_size(english):
    assert english.labels == ("LOC", "MISC", "ORG", "PER")
    assert sum(path.stat().st_size for path in (BUNDLED / "english").iterdir()) <= 30_000_000


@pytest.mark.slow
def test_accuracy_on_conll(english, data):
    gold = laminer.read(data / "corpora/conll2003-en/eng.testa")
    assert laminer.evaluate(gold, english.tag_many(gold)).f1 > 0.94
