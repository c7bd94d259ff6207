import pytest
from toy import marked

from laminer.text.name_groups import group_names


@pytest.mark.parametrize(
    ("markup", "numbers"),
    [
        ("[Eddington|PER] left. [Rod Eddington|PER], or Mr [Eddington's|PER] or [Rod|PER]", "1111"),
        ("[British Airways|ORG] and [BA|ORG] and [B.A.|ORG] and [BT|ORG]", "1112"),
        ("[the Bank of England's|ORG] [Bank of\nEngland|ORG] [BoE|ORG]", "111"),
        (
            "[British Broadcasting Corporation|ORG] [BBC|ORG] [Yukos Oil Co.|ORG] [Yukos|ORG]",
            "1122",
        ),
        ("[United States|GPE] [U.S.|GPE] [US|GPE] [New York|GPE] [York|GPE]", "11123"),
        ("[John F. Kennedy|PERSON] [J. Kennedy|PERSON] [Kennedy|PERSON]", "111"),
        ("[Martin Luther King Jr.|PER] [Dr King|PER] [Martin Luther King Sr.|PER]", "123"),
        ("[Anil Ambani|PER] [Mukesh Ambani|PER] [Ambani|PER] [Anil|PER]", "1231"),
        ("[Tony Blair|PER], Mr [Blair|PER] and Mrs [Blair|PER]", "123"),
        ("[George Washington|PER] [Washington|LOC] [Washington|PER]", "121"),
        ("[Virgin|ORG] owns [Virgin Atlantic|ORG]", "12"),
        ("[Deutsche Bank|ORG] [Deutsche Boerse|ORG] [Deutsche|ORG] [DB|ORG]", "1234"),
        ("[$1.5m|MONEY] [$15m|MONEY] [£15m|MONEY] [$15m|MONEY]", "1232"),
        ("[The|ORG] [.|PER] [ |LOC] ['s|ORG]", "1234"),
    ],
)
def test_groups(markup, numbers):
    assert "".join(str(group.number) for group in group_names(marked(markup))) == numbers


def test_a_group_has_its_fullest_name():
    document = marked("[BA|ORG]: [BRITISH AIRWAYS|ORG], [the British\nAirways'|ORG] chief")
    assert {group.name for group in group_names(document)} == {"British Airways"}
