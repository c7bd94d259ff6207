"""Realistic values that stand for real ones. Importing Faker takes a fifth of a second."""

import re
import string
from datetime import date, timedelta

from faker import Faker
from stdnum import luhn

from laminer.privacy.key import MAX_STAND_IN
from laminer.privacy.names import ORDINARY_WORDS

_NATIONALITIES = "Chilean Danish Fijian Ghanaian Latvian Maltese Nepali Peruvian Samoan Tunisian"
_MONTH = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
_WEEKDAY = re.compile(r"(?i)\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*")


class Fakes:
    def __init__(self) -> None:
        self._faker = Faker("en_US", use_weighting=False)
        self._british = Faker("en_GB", use_weighting=False)

    def make(self, kind: str, value: str, seed: str) -> str:
        """A value of that kind. For a kind that Faker lacks, one with the real value's shape."""
        self._faker.seed_instance(seed)
        self._british.seed_instance(seed)
        fake = str(self._value(kind, value))
        if kind in ("FIRST_NAME", "SURNAME") and len(fake) < 3:
            return ""  # in a new text, restoring takes so short a word to mean itself
        return "" if len(fake) > MAX_STAND_IN or fake.lower() in ORDINARY_WORDS else fake

    def _value(self, kind: str, value: str) -> object:
        faker, random = self._faker, self._faker.random
        match kind:
            case "FIRST_NAME":
                return random.choice([faker, self._british]).first_name()
            case "SURNAME":
                return random.choice([faker, self._british]).last_name()
            case "ADDRESS" if re.search(r"[^\W\d]{4}", value):
                return faker.street_address() + (f", {faker.city()}" if "," in value else "")
            case "LOCATION" | "LOC" | "GPE":
                return faker.city()
            case "ORG":
                return f"{faker.last_name()} {random.choice(['Group', 'Holdings', 'Partners'])}"
            case "JOB":
                return re.split(r"[,/(]", faker.job())[0].strip()
            case "GROUP":
                return random.choice(_NATIONALITIES.split())
            case "USERNAME":
                return faker.user_name()
            # Addresses and numbers are from ranges that are reserved for examples.
            case "EMAIL":
                return faker.safe_email()
            case "URL":
                return f"https://example.com/{faker.lexify('??????').lower()}"
            case "IP_ADDRESS":
                network = random.choice(["192.0.2", "198.51.100", "203.0.113"])
                return f"{network}.{random.randrange(256)}"
            case "PHONE":
                return faker.numerify("%##-555-01##")
            case "IBAN":
                return self._british.iban()
            case "CARD":
                digits = faker.numerify("400000#########")
                return digits + luhn.calc_check_digit(digits)
            case "AGE":
                return re.sub(r"\d+|^\D+$", lambda _: str(random.randint(18, 90)), value)
            case "DATE":
                return self._date(value)
        return self._same_shape(value)

    def _date(self, value: str) -> str:
        """In the same format. A day is at most 12, so that it also reads as a month."""
        random = self._faker.random
        day = date(1960, 1, 1) + timedelta(days=random.randrange(24_000))

        def number(match: re.Match[str]) -> str:
            if len(match[1]) == 4:
                return str(day.year)
            if match[2]:
                return f"{random.randint(4, 20)}th"
            return str(random.randint(1, 12)).zfill(len(match[1]))

        value = re.sub(r"(\d+)(st|nd|rd|th)?", number, value)
        return _WEEKDAY.sub(day.strftime("%A"), _MONTH.sub(day.strftime("%B"), value))

    def _same_shape(self, value: str) -> str:
        def other(match: re.Match[str]) -> str:
            sign = match[0]
            letters = string.ascii_uppercase if sign.isupper() else string.ascii_lowercase
            return self._faker.random.choice(string.digits if sign.isdigit() else letters)

        return re.sub(r"[^\W_]", other, value)
