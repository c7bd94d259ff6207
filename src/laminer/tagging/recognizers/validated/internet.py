"""E-mail addresses, URLs, IP addresses, API keys and passwords in a line of text."""

import ipaddress
import re
from collections.abc import Iterator

from laminer.documents import Span

_EMAIL = re.compile(
    r"(?<![\w%+-])\w[\w.%+'’-]{0,63}(?:@| ?[\[(](?i:at)[\])] ?)"
    r"(?:[\w-]{1,63}(?:\.| ?[\[(](?i:dot)[\])] ?)){1,8}[^\W\d_]{2,24}"
)
_REST = r"[^\s<>\"`|\\^]"
_URL = re.compile(rf"(?<![\w@.])(?:[A-Za-z][A-Za-z+]{{1,15}}://|(?i:www)\.){_REST}+")
# Not those that more often end a file's name or a line of code: .py, .md, .sh, .id, .in
_ENDINGS = (
    "com|org|net|edu|gov|mil|info|biz|io|co|ai|app|dev|me|tv|xyz|eu|us|uk|ca|au|nz|ie|de|fr|es|it"
    "|nl|be|ch|at|se|no|dk|fi|pl|cz|sk|hu|ro|gr|pt|br|mx|ar|ru|ua|tr|cn|jp|kr|za|ng|ke|sg|hk"
)
_ENDING = re.compile(rf"\.(?:{_ENDINGS})\b")
_DOMAIN = re.compile(
    rf"(?<![\w@.-])(?:[A-Za-z0-9][\w-]{{0,62}}\.){{1,6}}(?:{_ENDINGS})(?![\w(@]|\.\w)(?:/{_REST}*)?"
)
_IPV4 = re.compile(r"\d(?<![\w.]\d)(?<![Vv]ersion \d)\d{0,2}(?:\.\d{1,3}){3}(?!\w|\.\d)")
_IPV6 = re.compile(r"(?<![\w:])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{1,4}(?![\w:])")
_LONG_WORD = re.compile(r"[\w.+/=~-]{16,}", re.ASCII)
_KNOWN_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:[sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-"
    r"|whsec_|AIza|ya29\.|SG\.|eyJ)(?=[\w.-]{0,60}[0-9A-Z])[\w.-]{15,}[\w=]|A[KS]IA[0-9A-Z]{16})"
)
_NAMED_KEY = re.compile(
    r"(?i)(?:(?:key|token|secret)[\"']?(?: is:?| ?[:=]|) ?[\"']?|bearer |basic )"
    r"(?<=[ =:\"'])((?=[\w.+/=~-]{0,60}\d)[\w.+/=~-]{15,}[\w=])"
)
_ASSIGNED_SECRET = re.compile(
    r"(?i)(?<![a-z])(?:pass(?:word|wd|code|phrase)|pwd|pin|cv[cv]2?|otp|secret|token|session(?:_?id)?)"
    r"(?:=|[\"']: ?)(?!(?:true|false|null|none)\b)"
    r"(?:\"([^\"]+)|'([^']+)|(?<!=)(\d+)|(?<==)([^\s\"'&;,*=<{$\[][^\s&;,]*))"
)
_RANDOM = re.compile(r"(?<![\w+/])[A-Za-z0-9+_]{26,}={0,2}")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
)


def email_addresses(line: str) -> Iterator[Span]:
    if "@" in line or "at]" in (lower := line.lower()) or "at)" in lower:
        yield from (match.span() for match in _EMAIL.finditer(line))


def urls(line: str) -> Iterator[Span]:
    if "://" in line or "www." in line or "WWW." in line:
        yield from map(_without_punctuation, _URL.finditer(line))


def bare_domains(line: str) -> Iterator[Span]:
    if _ENDING.search(line):
        yield from map(_without_punctuation, _DOMAIN.finditer(line))


def _without_punctuation(match: re.Match[str]) -> Span:
    """A closing bracket belongs to the address only if the address opened it."""
    address = match[0].partition("](")[0]
    unopened = "".join(b for a, b in ("()", "[]", "{}") if address.count(a) < address.count(b))
    return match.start(), match.start() + len(address.rstrip(".,;:!?'’”*" + unopened))


def ip_addresses(line: str) -> Iterator[Span]:
    matches = list(_IPV4.finditer(line))
    if "::" in line or line.count(":") >= 7:
        matches += (match for match in _IPV6.finditer(line) if re.search(r"\d", match[0]))
    for match in matches:
        try:
            address = ipaddress.ip_address(match[0])
        except ValueError:
            continue
        if not (address.is_loopback or address.is_unspecified):
            yield match.span()


def api_keys(line: str) -> Iterator[Span]:
    """A key has a vendor's prefix, follows a word such as "token", or looks random."""
    if _LONG_WORD.search(line):
        yield from (match.span() for match in _KNOWN_KEY.finditer(line))
        yield from (match.span(1) for match in _NAMED_KEY.finditer(line))
        for match in _RANDOM.finditer(line):
            if len(_CHANGE_OF_KIND.findall(match[0])) > len(match[0]) / 4:
                yield match.span()


def assigned_secrets(line: str) -> Iterator[Span]:
    """Fields such as cvv=123 and "cvv": 123, but not a mask or a variable in their place."""
    if "=" in line or '":' in line or "':" in line:
        yield from (match.span(match.lastindex or 0) for match in _ASSIGNED_SECRET.finditer(line))


def private_keys(text: str) -> Iterator[Span]:
    """These run over several lines."""
    return (match.span() for match in _PRIVATE_KEY.finditer(text))
