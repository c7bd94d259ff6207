import pytest
from toy import marked, spans

import laminer


@pytest.fixture(scope="module")
def english_full():
    return laminer.load("english-full")


@pytest.mark.parametrize(
    "markup",
    [
        "[Mara Voss|PERSON] flew to [Oslo|GPE] on [Monday|DATE].",
        "[Microsoft|ORG] hired [three|CARDINAL] [German|NORP] engineers.",
        "Profits rose by [12%|PERCENT] to [$4.5 million|MONEY] in [2019|DATE].",
        "The talks ended at [9 p.m.|TIME]",
        "We met [Mara\nVoss|PERSON] in the old town.\n",
        "[Mara Voss|PERSON]\n[Tomas Lindqvist|PERSON]\n[Priya Raman|PERSON]\n",
    ],
    ids=ascii,
)
def test_names_dates_and_amounts_are_found(english_full, markup):
    expected = marked(markup)
    assert spans(english_full.tag(expected.text)) == spans(expected)


def test_labels_have_spacys_names(english_full):
    assert " ".join(english_full.labels) == (
        "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON "
        "PRODUCT QUANTITY TIME WORK_OF_ART"
    )
