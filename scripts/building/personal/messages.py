"""Tickets, chats, forms and logs, put together from the templates."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from building.personal.values import Values
from laminer import Document, Entity

Piece = tuple[str, str | None]  # a text, and its label if it is an entity

_SLOTS = {
    "PERSON": "name first last titled reversed other person given surname doctor nick",
    "ADDRESS": "address block street road unit postcode",
    "LOCATION": "city region country",
    "ORG": "org hospital school",
    "DATE": "date stamp month year weekday expiry",
    "AGE": "age aged",
    "JOB": "job",
    "GROUP": "group",
    "PHONE": "phone",
    # The validated patterns give an e-mail address, a card or an IBAN its own label. The network
    # learns them too, so that one with a typing mistake is still hidden.
    "USERNAME": "user handle email",
    "ID": "id digits four card iban bic ssn plate docket hex",
    "AMOUNT": "amount",  # a sum that one person earns or is awarded, unlike a price
    "PASSWORD": "password pin",
}
LABELS = frozenset(_SLOTS)
LABEL_OF = {slot: label for label, slots in _SLOTS.items() for slot in slots.split()}
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_DEV_EVERY = 12
_GREETING = "{Hi|Hello|Dear|Hey|Good morning} {$given|$titled|$other|team|Support|all|there}{,|!|}"
_FAREWELL = (
    r"{Thanks|Regards|Best|Kind regards|Sincerely|Cheers|Best wishes|Love|--}{,\n|\n|, |,\n\n}"
    r"{$first|$name|$name|$name\n$job\n$org|$name\n$job, $org\n$phone|$name\n$block|$name\n$email}"
)


def document_of(pieces: Iterable[Piece]) -> Document:
    """Each line of a value is an entity, since a tagger may end entities at line breaks."""
    text, entities = "", []
    for piece, label in pieces:
        for line in re.finditer(r"\w.*|[^\s>].*", piece) if label else ():
            end = line.start() + len(line[0].rstrip())
            entities.append(Entity(len(text) + line.start(), len(text) + end, label))
        text += piece
    return Document(text, entities)


def _templates(name: str, is_dev: bool) -> list[str]:
    lines = (Path(__file__).parent / "templates" / f"{name}.txt").read_text("utf-8").splitlines()
    lines = [line for line in lines if not line.startswith("# ")]
    if name == "fields":  # too few to spare one
        return lines
    return [line for n, line in enumerate(lines, 1) if (n % _DEV_EVERY == 0) == is_dev]


class Messages:
    """Every twelfth template is kept for the dev set, so that it measures unseen wording."""

    def __init__(self, values: Values, is_dev: bool) -> None:
        self._values, self._random = values, values.random
        self._sentences, self._plain, self._logs, self._fields = (
            _templates(name, is_dev) for name in ("sentences", "plain", "logs", "fields")
        )
        self._writer: dict[str, str] = {}

    def make(self) -> Document:
        self._new_writer()
        kinds: list[Callable[[], str]]
        kinds = [self._sentence, self._ticket, self._chat, self._form, self._table, self._log]
        (kind,) = self._random.choices(kinds, [60, 16, 8, 10, 3, 4])
        pieces = self._filled(kind())
        if (chance := self._random.random()) < 0.1:
            case = str.lower if chance < 0.085 else str.upper
            pieces = [(case(text), label) for text, label in pieces]
        return document_of(pieces)

    def _new_writer(self) -> None:
        """The values that recur in one message."""
        values = self._values
        first, last = values.draw("given"), values.draw("surname")
        domain = self._random.choice(["gmail.com", "example.org", values.draw("domain")])
        self._writer = {
            "first": first,
            "last": last,
            "name": values.full_name(first, last),
            "reversed": f"{self._random.choice([last, last.upper()])}, {first}",
            "user": values.user_name(first, last),
            "email": f"{values.user_name(first, last)}@{domain}",
        }

    def _chosen(self, template: str) -> str:
        return _CHOICE.sub(lambda match: self._random.choice(match[1].split("|")), template)

    def _filled(self, template: str) -> list[Piece]:
        template = self._chosen(template).replace(r"\n", "\n").replace(" ,", ",")
        pieces: list[Piece] = []
        for index, part in enumerate(re.split(r"\$([a-z]+)", template)):
            if index % 2 == 0:
                pieces.append((part, None))
                continue
            if part == "another":
                self._new_writer()
                continue
            value, label = self._writer.get(part) or self._values.draw(part), LABEL_OF.get(part)
            if label in ("PERSON", "LOCATION", "ADDRESS") and self._random.random() < 0.07:
                value = self._random.choice([value.lower(), value.upper()])
            if part == "block":
                value = value.replace("\n", self._random.choice(["\n"] * 4 + ["\n  ", "\n\n"]))
            pieces.append((value, label))
        return pieces

    def _sentence(self, plain_share: float = 0.15) -> str:
        pool = self._plain if self._random.random() < plain_share else self._sentences
        sentence = self._chosen(self._random.choice(pool))
        return sentence.rstrip(".?") if self._random.random() < 0.15 else sentence

    def _some(self, make: Callable[[], str], least: int, most: int) -> list[str]:
        return [make() for _ in range(self._random.randint(least, most))]

    def _ticket(self) -> str:
        sentences = self._some(lambda: self._sentence(0.5), 1, 5)
        body = "".join(s + (" " if s[-1] in ".?!" else "{. |. |\n|, }") for s in sentences).strip()
        head = ["From: $name <$email>\nDate: $date"] if self._random.random() < 0.15 else []
        parts = [*head, _GREETING, body, _FAREWELL]
        text = self._chosen(self._random.choice(["\n\n", "\n\n", "\n", " "]).join(parts))
        if self._random.random() < 0.08:
            return "> " + text.replace(r"\n", "\n").replace("\n", "\n> ").replace("$block", "$unit")
        return text

    def _chat(self) -> str:
        speakers = self._chosen(
            "{Agent|Bot|Support|$given|$other}\t{Customer|Me|$first|$name|$user}"
        )
        shape = self._random.choice(["%s: ", "%s: ", "[$time] %s: ", "<%s> ", "%s ($time)\n"])
        turns = self._some(lambda: self._sentence(0.5), 2, 6)
        return "\n".join(shape % speakers.split("\t")[n % 2] + t for n, t in enumerate(turns))

    def _some_fields(self, most: int) -> list[list[str]]:
        lines = self._random.sample(self._fields, self._random.choice([1, *range(1, most)]))
        fields = [self._chosen(line).split("\t") for line in lines]
        if self._random.random() < 0.35:
            return [
                [key.lower().replace("$kind ", "$kind_").replace(" ", "_"), v] for key, v in fields
            ]
        return fields

    def _form(self) -> str:
        shape, joint = self._random.choice(
            [
                *[("%s: %s", "\n")] * 5,
                ("%s: %s", ", "),
                ("%s: %s", "  "),
                ("%s: %s", " | "),
                ("%s\t%s", "\n"),
                ("%s\n%s", "\n\n"),
                ("- **%s:** %s", "\n"),
                ("%s - %s", "\n"),
                ("%s=%s", "; "),
                ('"%s": "%s"', ", "),
                ('  "%s": "%s"', ",\n"),
                ("<td>%s</td><td>%s</td>", "\n"),
            ]
        )
        return joint.join(shape % (key, value) for key, value in self._some_fields(8))

    def _table(self) -> str:
        keys, values = zip(*self._some_fields(5), strict=True)
        joint = self._random.choice([",", ", ", "\t", " | ", ";"])
        rows = self._some(lambda: joint.join(values) + "$another\n", 1, 4)
        return joint.join(keys) + "\n" + "".join(rows)

    def _log(self) -> str:
        return "\n".join(self._some(lambda: self._random.choice(self._logs), 1, 4))
