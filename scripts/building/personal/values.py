"""Realistic personal values from Faker's locales, and the harmless values that resemble them."""

import logging
import random
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from faker import Faker


def _list(text: str) -> list[str]:
    return re.split(r",\s+", text.strip())


_ENGLISH = _list("en_US, en_US, en_US, en_GB, en_GB, en_CA, en_AU, en_IN, en_IE, en_NZ")
_OTHERS = _list("""
    en_KE, en_NG, en_PK, en_TH, en_PH, de_DE, de_AT, de_CH, fr_FR, fr_CA, fr_CH, es_ES, es_MX,
    es_CO, es_AR, it_IT, pt_BR, pt_PT, nl_NL, nl_BE, sv_SE, no_NO, da_DK, fi_FI, is_IS, et_EE,
    lv_LV, lt_LT, pl_PL, cs_CZ, sk_SK, sl_SI, hr_HR, hu_HU, ro_RO, tr_TR, az_AZ, id_ID, vi_VN, sw,
    tw_GH, zu_ZA, yo_NG, uz_UZ, ru_RU, el_GR, ja_JP, zh_CN""")
_METHODS = {
    "given": "first_name",
    "surname": "last_name",
    "block": "address",
    "street": "street_address",
    "road": "street_name",
    "unit": "secondary_address",
    "postcode": "postcode",
    "city": "city",
    "region": "administrative_unit",
    "company": "company",
    "phone": "phone_number",
    "ssn": "ssn",
    "plate": "license_plate",
    "iban": "iban",
}
_ROMANIZED = {"given": "first_romanized_name", "surname": "last_romanized_name"}
_ENGLISH_ONLY = {
    "country": "country",
    "job": "job",
    "card": "credit_card_number",
    "url": "url",
    "ip": "ipv4",
    "bic": "swift",
    "file": "file_name",
    "domain": "domain_name",
}
_LISTS = {
    "kind": """order, account, customer, policy, claim, case, ticket, invoice, booking, member,
        membership, patient, medical record, employee, student, tracking, contract, loan, file,
        application, reservation, confirmation, badge, passport, licence, insurance, subscriber,
        serial, transaction, loyalty, frequent flyer, meter, docket, permit, tax, payroll,
        client""",
    "product": """Python, Java, Excel, Windows 11, Chrome, Firefox, Android, iOS, Docker, Linux,
        Terraform, Tableau, Nginx, Jira, Slack, Zoom, Prometheus, Figma, MongoDB, Teams,
        PostgreSQL, Kubernetes, React, Outlook, iPhone 15, macOS, Ubuntu, Safari, Photoshop, Redis,
        Wi-Fi, Bluetooth, VPN, SQL, Node.js, Jenkins, Kafka, PowerPoint, Django, MacBook Pro""",
    "drug": """metformin, Lisinopril, ibuprofen, Amoxicillin, warfarin, Atorvastatin, insulin,
        Sertraline, prednisone, Omeprazole, Tylenol, albuterol, Gabapentin, apixaban""",
    "weekday": "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
    "honorific": "Mr, Mr., Mrs, Mrs., Ms, Ms., Miss, Dr, Dr., Prof., Mx",
    "trade": """Logistics, Dental, Labs, Bank, Insurance, Motors, Consulting, Systems, Health,
        Foods, Capital, Media, Solutions, Energy, Construction, Analytics, Bakery, Partners""",
    "common_job": """nurse, teacher, software engineer, accountant, electrician, lawyer, plumber,
        project manager, cashier, truck driver, chef, data analyst, CEO, CFO, receptionist, farmer,
        head of sales, senior developer, mechanic, account executive, police officer, carpenter,
        marketing director, office manager, consultant, security guard, machine operator, clerk""",
}
_DATES = _list("""
    %Y-%m-%d, %Y-%m-%d, %d/%m/%Y, %m/%d/%Y, {m}/{d}/%Y, {m}/{d}/%y, %d.%m.%Y, {d}.{m}.%y, %d-%m-%Y,
    %Y/%m/%d, {d} %B %Y, {d} %b %Y, %B {d}; %Y, %b {d}; %Y, %b. {d}; %Y, %B {th}; %Y, {th} %B %Y,
    {th} of %B, %B {th}, %B {d}, {d} %B, %b {d}, {d} %b, %d-%b-%Y, %d%b%Y, %A; %B {d}; %Y,
    %a {d} %b, %A {d} %B, %m/%d""")
_STAMPS = _list("""
    %Y-%m-%d %H:%M:%S, %Y-%m-%dT%H:%M:%SZ, %Y-%m-%d %H:%M:%S.%f, %b %d %H:%M:%S, %d/%m/%Y %H:%M,
    %d/%b/%Y:%H:%M:%S, {m}/{d}/%Y %H:%M, %a; %d %b %Y %H:%M:%S +0000,
    %a; {d} %b %Y %H:%M:%S -0500, %d/%b/%Y:%H:%M:%S +0100, %Y-%m-%dT%H:%M:%S+02:00""")


def _ascii(text: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", text).lower()) or "user"


class Values:
    """`draw(kind)` gives a value. Faker is slow, so its values come from pools."""

    def __init__(self, seed: int, per_locale: int, names: dict[str, list[str]]) -> None:
        """`names` holds real names by label, from the open text."""
        logging.getLogger("faker").setLevel(logging.ERROR)  # one locale warns of every value
        self.random = random.Random(seed)
        self._pools: defaultdict[str, list[str]] = defaultdict(list)
        for number, locale in enumerate([*_ENGLISH, *_OTHERS]):
            fake = Faker(locale, use_weighting=False)
            fake.seed_instance(seed * 1000 + number)
            methods = _ROMANIZED if locale in ("ja_JP", "zh_CN") else _METHODS
            methods = methods | (_ENGLISH_ONLY if locale in ("en_US", "en_GB") else {})
            count = per_locale * (3 if locale in _ENGLISH else 1)
            for kind, method in methods.items():
                self._fill(kind, fake, method, count, locale)
        self._pools.update({kind: _list(text) for kind, text in _LISTS.items()})
        self._pools.update(names, word=Faker("en_US").get_words_list())

    def _fill(self, kind: str, fake: Faker, method: str, count: int, locale: str) -> None:
        provider = getattr(fake, method, None)
        # A locale that lacks a provider falls back to a bare one, which is right for English only.
        is_own = provider and locale in type(provider.__self__).__module__
        if provider and (is_own or locale in ("en_US", "en_GB")):
            with suppress(AttributeError):
                count *= 2 if kind in _ROMANIZED else 1
                made = (re.sub(" +", " ", provider()).strip() for _ in range(count))
                self._pools[kind] += filter(None, made)

    def draw(self, kind: str) -> str:
        maker: Callable[[], str] | None = getattr(self, f"_{kind}", None)
        return maker() if maker else self._pooled(kind)

    def _pooled(self, kind: str) -> str:
        return self.random.choice(self._pools[kind])

    def _one(self, *choices: str) -> str:
        return self.random.choice(choices)

    def _shaped(self, shape: str) -> str:
        """# is a digit and ? a capital."""
        alphabets = {"#": string.digits, "?": string.ascii_uppercase}
        return "".join(self.random.choice(alphabets.get(sign, sign)) for sign in shape)

    def full_name(self, first: str, last: str) -> str:
        initial, plain = self._shaped("?"), f"{first} {last}"
        if self.random.random() < 0.65:
            return plain
        return self._one(
            f"{first} {initial}. {last}",
            f"{first} {initial} {last}",
            f"{first} {self.draw('given')} {last}",
            f"{plain}-{self.draw('surname')}",
            f"{first[0]}. {last}",
            f"{first} {last[0]}.",
            f"{self.draw('honorific')} {plain}",
            f"{plain} {self._one('Jr.', 'MD', 'III', 'PhD')}",
        )

    def user_name(self, first: str, last: str) -> str:
        a, b, word = _ascii(first), _ascii(last), self.draw("word")
        stem = self._one(
            f"{a}.{b}", a[0] + b, f"{a}_{b}", a + b, a + b[0], f"{a[0]}.{b}", f"{word}_{a}"
        )
        stem = self._one(stem, stem, stem, word.title() + self.draw("word").title())
        return stem + self._shaped(self._one("", "", "##", "####", "_##"))

    def _other(self) -> str:
        if self.random.random() < 0.15:
            return self._pooled("PERSON")
        return self.full_name(self.draw("given"), self.draw("surname"))

    def _person(self) -> str:
        return self.draw(self._one("other", "other", "given", "given", "surname", "titled"))

    def _titled(self) -> str:
        return f"{self.draw('honorific')} {self.draw('surname')}"

    def _doctor(self) -> str:
        return f"{self._one('Dr', 'Dr.')} {self.draw(self._one('surname', 'other'))}"

    def _nick(self) -> str:
        return self.draw("given")[:4].strip() + self._one("", "y", "ie")

    def _handle(self) -> str:
        return "@" + self.user_name(self.draw("given"), self.draw("surname"))

    def _block(self) -> str:
        """An address on several lines: as its country writes it, or as people improvise it."""
        if self.random.random() < 0.5:
            lines = self._pooled("block").split("\n")
        else:
            street, unit, city, code = map(self.draw, ("street", "unit", "city", "postcode"))
            region = self._one(self.draw("region"), self._shaped("??"))
            lines = self._one(street, street, f"{street}\n{unit}", f"{unit} {street}").split("\n")
            lines += self._one(
                city,
                f"{code} {city}",
                f"{city} {code}",
                f"{city}\n{code}",
                f"{city}, {region} {code}",
                f"{city}\n{region}\n{code}",
                f"{city}\n{self.draw('country')} {code}",
            ).split("\n")
        if self.random.random() < 0.25:
            lines.append(self.draw("country"))
        return "\n".join(filter(None, map(str.strip, lines)))

    def _address(self) -> str:
        return self._block().replace("\n", self._one(", ", ", ", ", ", " "))

    def _street(self) -> str:
        road, number = self.draw("road"), self.random.randint(1, 10 ** self.random.randint(1, 4))
        own = self._pooled("street").replace("\n", ", ")
        return self._one(own, own, f"{number} {road}", f"{road} {number}")

    def _city(self) -> str:
        return self._pooled(self._one("city", "city", "LOCATION"))

    def _group(self) -> str:
        return self._pooled("GROUP")

    def _org(self) -> str:
        stem = self._one(self.draw("surname"), self.draw("word").title() + self.draw("word"))
        coined = f"{stem} {self.draw('trade')}{self._one('', '', ' Ltd', ' Inc.', ' LLC', ' GmbH')}"
        return self._one(self.draw("company"), self._pooled("ORG"), self._pooled("ORG"), coined)

    def _hospital(self) -> str:
        stem = self._one(self.draw("city"), f"St. {self.draw('given')}'s", self.draw("surname"))
        return f"{stem} {self._one('Hospital', 'Clinic', 'Medical Center', 'General Hospital')}"

    def _school(self) -> str:
        city = self.draw("city")
        return self._one(f"University of {city}", f"{city} High School", f"{city} College")

    def _job(self) -> str:
        job = self._pooled(self._one("job", "job", "common_job"))
        job = re.sub(r" \(.*|/.*", "", " ".join(reversed(job.split(", "))))
        return self._one(job, job.lower(), job.lower(), job.title())

    def _moment(self, formats: list[str]) -> str:
        when = datetime(1935, 1, 1) + timedelta(days=95 * 365 * self.random.random() ** 0.5)
        ending = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
        day = f"{when.day}{ending.get(when.day, 'th')}"
        shape = self.random.choice(formats).replace(";", ",")
        return when.strftime(shape.format(d=when.day, m=when.month, th=day))

    def _date(self) -> str:
        return self._moment(_DATES)

    def _stamp(self) -> str:
        return self._moment(_STAMPS)

    def _month(self) -> str:
        return self._moment(["%B", "%B %Y", "%b %Y"])

    def _year(self) -> str:
        return self._moment(["%Y"])

    def _expiry(self) -> str:
        return self._moment(["%m/%y", "%m/%Y"])

    def _time(self) -> str:
        return self._moment(["%H:%M", "%I:%M %p", "{m}pm", "{m} am", "{m}:30"])

    def _age(self) -> str:
        return str(self.random.randint(2, 95))

    def _aged(self) -> str:
        return f"{self._age()}-year-old"

    def _id(self) -> str:
        def some(sign: str, least: int, most: int) -> str:
            return sign * self.random.randint(least, most)

        mixed = "".join(self.random.choices("#?", k=self.random.randint(5, 14))) + "#"
        joint = self._one("-", "-", "/", " ", "")
        shape = self._one(
            some("#", 5, 12),
            some("#", 4, 8),
            mixed,
            some("?", 1, 3) + some("#", 5, 12),
            f"{some('?', 2, 4)}-{some('#', 4, 8)}",
            joint.join([some("?", 1, 3), some("#", 2, 4), some("#", 3, 6)]),
            joint.join(some("#", 2, 5) for _ in range(self.random.randint(2, 4))),
            f"{some('#', 4, 8)}-{some('?', 1, 2)}",
        )
        return self._shaped(shape)

    def _docket(self) -> str:
        return self._shaped(self._one("#:##-cr-#####", "#:##-cv-#####", "##-??-####", "####/##"))

    def _hex(self) -> str:
        shape = self._one("xx:xx:xx:xx:xx:xx", "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", "x" * 12)
        return re.sub("x", lambda _: self.random.choice("0123456789abcdef"), shape)

    def _amount(self) -> str:
        return self._shaped(self._one("$4#,#00", "£2#,000", "EUR 1#,###", "8#,000 euros", "€9,##0"))

    def _digits(self) -> str:
        return self._shaped(self._one("##-##-##", "########", "#########", "######"))

    def _four(self) -> str:
        return self._shaped("####")

    def _pin(self) -> str:
        return self._shaped(self._one("###", "####", "######"))

    def _card(self) -> str:
        return self._one("", "", " ", "-").join(re.findall(".{1,4}", self._pooled("card")))

    def _iban(self) -> str:
        return self._one("", " ").join(re.findall(".{1,4}", self._pooled("iban")))

    def _phone(self) -> str:
        groups = [self.random.randint(2, 4) for _ in range(self.random.randint(3, 4))]
        loose = self._shaped(self._one(" ", "-", ".").join("#" * size for size in groups))
        return loose if self.random.random() < 0.15 else self._pooled("phone")

    def _password(self) -> str:
        word = self.draw("word")
        noise = self.random.choices(string.ascii_letters + string.digits + "!#%_", k=10)
        ending = self._shaped(self._one("##", "####!", "#", "@###", "_##?"))
        return self._one("".join(noise), word.title() + ending, word + self.draw("word") + ending)

    def _n(self) -> str:
        return str(self.random.randint(1, self.random.choice([9, 60, 200])))

    def _big(self) -> str:
        number = self.random.randint(100, 10 ** self.random.randint(3, 5))
        return self._one(str(number), f"{number:,}")

    def _money(self) -> str:
        amount = self._one(self._n(), self._big(), self._n() + self._shaped(".##"))
        return self._one("$%s", "$%s", "£%s", "€%s", "%s EUR", "USD %s", "%s dollars") % amount

    def _version(self) -> str:
        return self._shaped(self._one("#.#", "#.#.#", "v#.##.#", "1#.#"))

    def _error(self) -> str:
        return self._shaped(self._one("40#", "50#", "E###", "0x8007####", "ERR_TIMED_OUT", "1###"))

    def _code(self) -> str:
        a, b = self.draw("word"), self.draw("word")
        return self._one(f"{a}_{b}", a + b.title(), f"{a.title()}{b.title()}Service", f"{a}.{b}")
