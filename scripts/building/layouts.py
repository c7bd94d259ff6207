"""Lists, tables, forms, signatures and e-mail headers, made from the names that a teacher found.

A teacher labels clean prose best, so layouts are made after it has labelled.
"""

import random
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence

from building.pieces import Piece, document_of, joined, pieces_of
from laminer import Document

# Headings by the kind of value under them; the first is English.
_HEADINGS = {
    "person": [
        "Name|Full name|Contact|Customer|Author|Owner|Manager|Speaker|Employee|Assigned to|Patient",
        "Name|Kunde|Ansprechpartner|Nombre|Cliente|Nom|Auteur|Nome|Autore|Naam|Klant",
    ],
    "organisation": [
        "Company|Employer|Organisation|Organization|Supplier|Vendor|Client|Affiliation|Bank",
        "Firma|Arbeitgeber|Empresa|Société|Entreprise|Azienda|Bedrijf|Werkgever",
    ],
    "place": [
        "City|Country|Location|Place of birth|Office|Destination|Region|Town|Ship to",
        "Ort|Stadt|Land|Ciudad|País|Ville|Pays|Città|Paese|Plaats|Cidade",
    ],
    "date": ["Date|Due|Created|Start date|Deadline|Born|Updated", "Datum|Fecha|Date|Data"],
    "money": ["Amount|Total|Price|Balance|Budget|Cost", "Betrag|Importe|Montant|Prezzo|Bedrag"],
    "code": ["IBAN|ID|Ref|Ticket|VAT|SKU|Account|Order|BIC|Reference", "IBAN|ID|Nr.|Ref|BIC"],
    "phone": ["Phone|Tel|Mobile|Fax|T|M", "Tel|Telefon|Teléfono|Tél|Telefono|Telefoon"],
    "address": ["Email|E-mail|Mail|E|Login", "E-Mail|Correo|Courriel|Email"],
    "role": ["Title|Role|Position|Job", "Funktion|Cargo|Poste|Ruolo|Functie"],
    "word": ["Status|Priority|Type|Category|Notes|Item|Topic", "Status|Estado|Statut|Tipo|Typ"],
}
_ROLES = (
    "Head of Sales|Senior Engineer|Account Manager|Chief Financial Officer|CEO|Director|Founder|"
    "Customer Support|Project Lead|Professor|Legal Counsel|Office Manager|Analyst|VP Marketing|"
    "Product Manager|Consultant|Managing Partner|Technical Writer|Human Resources|Intern"
)
_FAREWELLS = [
    "Best regards,|Kind regards,|Thanks,|Sincerely,|Cheers,|Best,|Regards|Yours faithfully,|--",
    "Mit freundlichen Grüßen|Viele Grüße|Saludos,|Atentamente,|Cordialement,|Cordiali saluti,|"
    "Met vriendelijke groet,|Atenciosamente,",
]
_GREETINGS = ["Dear|Hi|Hello|Thanks|Good morning", "Hallo|Liebe|Hola|Bonjour|Ciao|Beste|Olá"]
_NAMED = ("person", "organisation", "place")
_NAME = re.compile(r"(?!The )[A-ZÀ-Þ][\w&.'’ -]{1,38}[\w.]")
_FULL_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+(?: \S+){1,2}")


class Layouts:
    """`labels` gives the label of each of the kinds person, organisation, place, date and money
    that the model has.
    """

    def __init__(
        self, prose: Sequence[Document], labels: Mapping[str, str], *, multilingual: bool = False
    ) -> None:
        self._random = random.Random(0)
        self._prose = [document for document in prose if 40 < len(document.text) < 500]
        self._labels, self._n_languages = labels, 1 + multilingual
        entities = [entity for document in prose for entity in document.entities]
        self._values: dict[str, list[str]] = {}
        for kind, label in labels.items():
            texts = [e.text for e in entities if e.label == label and not e.text.endswith("'s")]
            if kind in _NAMED:
                texts = list(filter((_FULL_NAME if kind == "person" else _NAME).fullmatch, texts))
            else:
                texts = [t for t in texts if re.match(r"(?=.*\d)[\dA-Z].{3,20}$", t)]
            # Each name once, and the common ones a little more often
            self._values[kind] = [*dict.fromkeys(texts), *texts[::10]]
        plain = (p for document in self._prose[:5000] for p in pieces_of(document))
        words = (w for p in plain if isinstance(p, str) for w in re.findall(r" ([a-z]{5,12})\b", p))
        self._words = list(words)

    def documents(self, count: int) -> list[Document]:
        kinds = [self._list] * 3 + [self._table, self._form, self._mail] * 2 + [self._markdown]
        made = [self._random.choice(kinds)() for _ in range(count)]
        return [*map(document_of, made), *(self._wrapped() for _ in range(count // 3))]

    def mixed_lists(self, count: int) -> list[Document]:
        """Long lists of all kinds of names, in which neither a name's neighbours nor the
        separator says anything about its label.
        """

        def one(separator: str) -> Document:
            kinds = self._random.choices(_NAMED, k=self._random.randint(10, 40))
            return document_of(joined(map(self._value, kinds), separator))

        return [one(self._random.choice(["\n", "\n", "\t", ", "])) for _ in range(count)]

    def _one_of(self, choices: str | Sequence[str]) -> str:
        if not isinstance(choices, str):
            choices = choices[self._random.randrange(self._n_languages)]
        return self._random.choice(choices.split("|"))

    def _digits(self, low: int, high: int) -> str:
        return "".join(self._random.choices("0123456789", k=self._random.randint(low, high)))

    def _value(self, kind: str) -> list[Piece]:
        choose, digits = self._random.choice, self._digits
        if kind == "money" and kind in self._labels:
            sign = self._one_of("$|€|£|US$")
            amount = f"{self._random.randrange(5, 90000):,}{self._one_of('|.00|.50|.99')}"
            return [sign, (amount, self._labels[kind])]
        if kind == "date" and (kind not in self._labels or self._random.random() < 0.4):
            year, month, day = (self._random.randint(*r) for r in [(1950, 2030), (1, 12), (1, 28)])
            forms = f"{year}-{month:02}-{day:02}|{day}/{month}/{year}|{day:02}.{month:02}.{year}"
            return [(self._one_of(forms), self._labels.get(kind))]
        if kind in self._values:
            name = choose(self._values[kind])
            return [(name.upper() if self._random.random() < 0.04 else name, self._labels[kind])]
        letters = "".join(self._random.choices("ABCDEFGHKLMNPRSTUVWXZ", k=choose([2, 2, 3])))
        others = {
            "money": f"{digits(2, 4)}.{digits(2, 2)}",
            "code": letters + choose([digits(8, 20), f"-{digits(3, 6)}"]),
            "phone": f"+{digits(1, 2)} {digits(2, 3)} {digits(3, 4)} {digits(3, 4)}",
            "address": f"{choose(self._words)}@{choose(self._words)}.{self._one_of('com|org|eu')}",
            "role": self._one_of(_ROLES),
            "word": " ".join(self._random.choices(self._words, k=choose([1, 1, 2]))).capitalize(),
        }
        return [others[kind]]

    def _kinds(self, low: int, high: int) -> list[str]:
        return self._random.choices([*_HEADINGS, *_NAMED * 2], k=self._random.randint(low, high))

    def _paragraph(self) -> list[Piece]:
        return list(pieces_of(self._random.choice(self._prose)))

    def _list(self) -> list[Piece]:
        kind = self._random.choice([*_NAMED, *_NAMED, "word", "mixed"])
        kinds = [self._random.choice(_NAMED) if kind == "mixed" else kind for _ in range(12)]
        items = [self._value(kind) for kind in kinds[: self._random.randint(2, 12)]]
        separator = self._random.choice(["\n"] * 5 + ["\t", "\t", ", ", "; ", " | ", " / "])
        bullet = self._one_of("|||- |* |• |{}. |{}) ") if separator == "\n" else ""
        lines = joined(([bullet.format(n), *item] for n, item in enumerate(items, 1)), separator)
        has_heading = kind in _HEADINGS and self._random.random() < 0.25
        return [self._one_of(_HEADINGS[kind]) + ":\n", *lines] if has_heading else lines

    def _table(self) -> list[Piece]:
        kinds = self._kinds(2, 4)
        separator = self._random.choice(["\t", "\t", " | ", " | ", ";", ",", "   "])
        rows = [[self._value(kind) for kind in kinds] for _ in range(self._random.randint(1, 4))]
        if self._random.random() < 0.7:
            rule: list[list[list[Piece]]] = [[["---"]] * len(kinds)] if "|" in separator else []
            rows = [[[self._one_of(_HEADINGS[kind])] for kind in kinds], *rule, *rows]
        left, right = ("| ", " |") if "|" in separator else ("", "")
        return joined(([left, *joined(row, separator), right] for row in rows), "\n")

    def _form(self) -> list[Piece]:
        style = self._one_of("{}: |{}: |{}: |{}:\t|{}\t|**{}:** |- {}: |{} = |{}:\n")
        case = str.upper if self._random.random() < 0.15 else str
        fields = [
            [style.format(case(self._one_of(_HEADINGS[kind]))), *self._value(kind)]
            for kind in self._kinds(2, 7)
        ]
        return joined(fields, "\n")

    def _mail(self) -> list[Piece]:
        lines: list[list[Piece]] = []
        if self._random.random() < 0.5:
            for header in ("From", "To", "Cc")[: self._random.randint(1, 3)]:
                address = [" <", *self._value("address"), ">"] * (self._random.random() < 0.7)
                lines.append([f"{header}: ", *self._value("person"), *address])
            lines.append([self._one_of("Date: |Sent: "), *self._value("date")])
            lines.append([self._one_of("Subject: |Subject: Re: "), *self._value("word"), "\n"])
        first_name = self._random.choice(self._values["person"]).split()[0]
        lines.append([self._one_of(_GREETINGS), " ", (first_name, self._labels["person"]), ",\n"])
        lines += [[*self._paragraph(), "\n"], [self._one_of(_FAREWELLS)], self._value("person")]
        for kind in ("role", "organisation", "place", "phone", "address"):
            if self._random.random() < 0.6:
                heading = self._one_of(_HEADINGS[kind]) + ": " if kind == "phone" else ""
                lines.append([heading, *self._value(kind)])
        return joined(lines, "\n")

    def _markdown(self) -> list[Piece]:
        heading = self._value(self._random.choice(["word", "word", *_NAMED]))
        pieces = [self._one_of("# |## |### "), *heading, self._one_of("\n|\n\n")]
        for piece in self._paragraph():
            link = f"](https://example.com/{self._random.choice(self._words)})"
            marks = [("", ""), ("**", "**"), ("*", "*"), ("_", "_"), ("[", link)]
            before, after = ("", "") if isinstance(piece, str) else self._random.choice(marks)
            pieces += [before, piece, after]
        return pieces

    def _wrapped(self) -> Document:
        """Running prose with line breaks in place of spaces, so that a wrapped name stays whole."""
        prose = self._random.choice(self._prose)
        width = self._random.randint(45, 80)
        text = textwrap.fill(prose.text, width, break_long_words=False, break_on_hyphens=False)
        if text.replace("\n", " ") != prose.text:
            return prose
        spans = [(entity.start, entity.end, entity.label) for entity in prose.entities]
        return Document(text, spans, labels=prose.labels)


def with_other_names(
    documents: Iterable[Document], names: Mapping[str, Sequence[str]]
) -> list[Document]:
    """Each capitalised name of these labels is replaced. A leading "the" stays."""
    choose = random.Random(0).choice

    def replaced(piece: Piece) -> Piece:
        start = not isinstance(piece, str) and re.match(r"([Tt]he )?[A-Z]", piece[0])
        if not start or piece[1] not in names:
            return piece
        return (start[1] or "") + choose(names[piece[1]]), piece[1]

    return [document_of(map(replaced, pieces_of(d)), d.labels) for d in documents]
