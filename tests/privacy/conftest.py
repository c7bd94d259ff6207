import pytest

import laminer
from laminer.tagging.recognizers.phrases import PhraseRecognizer
from laminer.tagging.recognizers.validated import ValidatedRecognizer


class Listed(PhraseRecognizer):
    """A model that finds exactly these values, so that a test does not depend on weights."""

    is_rule = False


@pytest.fixture(scope="session")
def listed():
    people = ["Mara Voss", "Voss, Mara", "Ms Voss", "Mr Voss", "Karl Voss", "Will Berg", "Zoë Ünal"]
    values = dict.fromkeys(people, "PERSON") | {"Oslo": "LOCATION", "3 May 2021": "DATE"}
    values |= {"PayPal": "ORG", "Acme Ltd": "ORG", "14 Alder Road, Leeds": "ADDRESS", "4417": "ID"}
    return laminer.Tagger([Listed(values), ValidatedRecognizer()])


@pytest.fixture(scope="session")
def personal_data():
    return laminer.load("personal-data", threads=1)


@pytest.fixture
def anonymizer(listed):
    return laminer.Anonymizer(listed)
