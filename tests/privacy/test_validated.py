import pytest

import laminer
from laminer.tagging.recognizers.validated import ValidatedRecognizer

RULES = laminer.Tagger([ValidatedRecognizer()])
VALUES = {
    "EMAIL": ["mara.voss+news@mail.example.co.uk", "zoë@exämple.de", "mara [at] example [dot] com"],
    "URL": [
        "https://example.com/a_(b)?c=1&d=mara@example.com",
        "www.example.org",
        "example.net/u/mara",
        "postgres://mara:secret@db.internal:5432/shop",
    ],
    "IP_ADDRESS": ["203.0.113.7", "2001:db8::8a2e:370:7334"],
    "CARD": ["4111 1111 1111 1111", "3782-822463-10005", "5555555555554444"],
    "IBAN": ["DE89 3704 0044 0532 0130 00", "gb82west12345698765432", "NO9386011117947"],
    "NATIONAL_ID": ["536-90-4399", "AB 12 34 56 C", "54362315K", "RCCMNL83S18D969H", "131052-308T"],
    "PHONE": ["+44 20 7946 0958", "(202) 555-0143 ext. 12", "020 7946 0958", "+49 (0)30 901820"],
    "API_KEY": [
        "ghp_" + "a1B2" * 9,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "q7Zr2LmX9vTb4NcW8yKd3HsF6gPa",
        "-----BEGIN " + "PRIVATE KEY-----\nMIIB12+/a\nbc==\n-----END PRIVATE KEY-----",
    ],
}


def found(text):
    return [(entity.text, entity.label) for entity in RULES.tag(text).entities]


@pytest.mark.parametrize(("label", "value"), [(k, v) for k in VALUES for v in VALUES[k]])
@pytest.mark.parametrize("around", ["{}", "First line\nUse {}, then stop.", "(see {})", '"{}".'])
def test_a_value_is_found_whole_and_without_its_punctuation(label, value, around):
    assert found(around.format(value)) == [(value, label)]


@pytest.mark.parametrize(
    "text",
    [
        "4111 1111 1111 1112 and GB82WEST12345698765433",
        "666-12-3456 or 54362315A",
        "on 03.04.2021 12:30:45, 2021-03-04 and 1 200 000 000",
        "version 1.2.3.4 on 127.0.0.1 and 300.1.1.1",
        "setup.py calls std::sort and AbstractSingletonProxyFactoryBean2",
        "943 476 5919 0 units at 1718035200000",
    ],
)
def test_what_fails_its_check_is_not_found(text):
    assert found(text) == []


def test_a_plain_number_needs_its_name_and_its_checksum():
    assert found("NHS number 9434765919") == [("9434765919", "NATIONAL_ID")]
    assert found("NHS number 9434765918") == found("Part 9434765919") == []
    assert found("token=0a1b2c3d4e5f60718293") == [("0a1b2c3d4e5f60718293", "API_KEY")]


def test_neighbouring_numbers_and_words_stay_outside():
    assert found("4111 1111 1111 1111 12 26") == [("4111 1111 1111 1111", "CARD")]
    assert found("BE68 5390 0754 7034 from today") == [("BE68 5390 0754 7034", "IBAN")]


def test_a_secret_is_known_by_the_name_of_its_field():
    line = "session=8f3a9c1d2e&cvv=123 DB_PASSWORD='two words' pin=**** token=$TOKEN spin=4"
    assert found(line) == [(value, "PASSWORD") for value in ("8f3a9c1d2e", "123", "two words")]


def test_a_secret_is_known_by_its_key_in_json():
    line = """{"cvv": "441", "pin": 7305}, {'password':'two words', "otp": null, "token": {}}"""
    assert found(line) == [(value, "PASSWORD") for value in ("441", "7305", "two words")]
    assert found('  "cvv": "441",') == [("441", "PASSWORD")]
