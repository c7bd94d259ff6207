import pytest
from toy import marked, spans

import laminer


@pytest.fixture(scope="module")
def multilingual():
    return laminer.load("multilingual")


@pytest.mark.parametrize(
    "markup",
    [
        "Am Montag fuhr [Anna Schmidt|PER] von [München|LOC] nach [Berlin|LOC].",
        "El presidente de [Telefónica|ORG] viajó ayer a [Buenos Aires|LOC].",
        "L'usine d'[Airbus|ORG] à [Toulouse|LOC] a reçu [Claire Moreau|PER].",
        "Il sindaco ha incontrato [Giulia Ferrante|PER] a [Roma|LOC].",
        "[Jan van der Berg|PER] werkt sinds maart bij [Philips|ORG] in [Eindhoven|LOC].",
        "[João dos Santos|PER] chegou ontem a [São Paulo|LOC].",
        "[Mara Voss|PER] flew to [Oslo|LOC].",
        "Mit freundlichen Grüßen\n[Jürgen Hoffmann|PER]\n[Siemens AG|ORG]\n[Erlangen|LOC]",
        "[Lyon|LOC]\nIBAN: FR76 3000",
        "[anna schmidt|PER] war gestern in [hamburg|LOC]",
    ],
    ids=ascii,
)
def test_names_are_found_without_a_warning(multilingual, markup, caplog):
    expected = marked(markup)
    assert spans(multilingual.tag(expected.text)) == spans(expected)
    assert not caplog.messages


def test_another_alphabet_gets_a_warning(caplog):
    laminer.load("multilingual").tag("Президент приехал в Москву в понедельник.")
    assert "No bundled model knows its language" in caplog.text
