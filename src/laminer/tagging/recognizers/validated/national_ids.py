"""National identity numbers in a line of text, checked by python-stdnum."""

import re
from collections.abc import Iterator
from importlib import import_module

from laminer.documents import Span

# By stdnum's module: forms that little else has.
_SHAPES = {
    "us.ssn": r"\d{3}-\d\d-\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "cn.ric": r"\d{17}[\dX]",
    "es.dni": r"\d{8}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-+A]\d{3}[\dA-Y]",
    "fr.nir": r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d",
    "in_.pan": r"[A-Z]{5}\d{4}[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "kr.rrn": r"\d{6}-\d{7}",
    "mx.curp": r"[A-Z]{4}\d{6}[A-Z]{6}[\dA-Z]\d",
    "se.personnummer": r"(?:\d\d)?\d{6}[-+]\d{4}",
}
# One in ten plain numbers passes a checksum, so these need their name shortly before them.
_NAMES = {
    "us.ssn": r"ssn|social security",
    "au.tfn": r"tfn|tax file",
    "ca.sin": r"sin|social insurance",
    "de.idnr": r"steuer\w*|idnr|tax id",
    "dk.cpr": r"cpr",
    "fr.nir": r"nir|insee|sécurité sociale",
    "gb.nhs": r"nhs",
    "in_.aadhaar": r"aadhaa?r",
    "nl.bsn": r"bsn|burgerservicenummer",
    "no.fodselsnummer": r"f[øo]dselsnummer",
    "pl.pesel": r"pesel",
    "tr.tckimlik": r"kimlik",
    "za.idnr": r"id number",
}
_NAME_REACH = 40
# The British national insurance number has no checksum, and so no module.
_NINO = r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"
_SHAPED = re.compile(rf"\b(?=[\dA-Z])(?<!-)(?:{'|'.join([*_SHAPES.values(), _NINO])})(?!\w|-\d)")
_PLAIN = re.compile(r"\d(?<!\w\d)(?:[ -]?\d){7,14}(?!\w)")
_ANY_NAME = re.compile(rf"\b(?:{'|'.join(_NAMES.values())})\b")
_DIGITS = re.compile(r"\d\d[ .A-Z]?\d\d")


def national_ids(line: str) -> Iterator[Span]:
    if not _DIGITS.search(line):
        return
    for match in _SHAPED.finditer(line):
        kinds = (kind for kind, shape in _SHAPES.items() if re.fullmatch(shape, match[0]))
        if re.fullmatch(_NINO, match[0]) or any(_is_valid(kind, match[0]) for kind in kinds):
            yield match.span()
    for match in _PLAIN.finditer(line):
        before = line[max(match.start() - _NAME_REACH, 0) : match.start()].lower()
        for name in _ANY_NAME.findall(before):
            if any(re.fullmatch(n, name) and _is_valid(k, match[0]) for k, n in _NAMES.items()):
                yield match.span()


def _is_valid(kind: str, number: str) -> bool:
    return import_module(f"stdnum.{kind}").is_valid(number)
