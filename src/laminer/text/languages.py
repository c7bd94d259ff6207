"""Telling from its function words that a text is clearly in some language."""

import re
from collections import Counter
from typing import NamedTuple

OTHER_SCRIPT = "other script"
NAMES = {
    "en": "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pt": "Portuguese",
}
_ENGLISH_WORDS = """the and to with that this from for are were be been by it its his she they you
    we not have has had will would which who what but or at my your their of said just about if out
    up"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
# Before the bar stand words that English text, names and programs hardly use. Those after it are
# also particles of names, English words or keywords, and only add to the evidence of the others.
_FUNCTION_WORDS = {
    "de": """und ist nicht ein eine einen einem einer eines auf für sich auch wird wurde wurden
        werden sind nach bei aus dass daß über wie oder aber noch nur sie wir ich ihr ihre sein
        seine haben habe hatte zum zur beim durch gegen kann schon sehr heute gestern diese dieser
        unter vor mit dem sagte wohnt bitte Montag Dienstag Mittwoch Donnerstag Freitag
        Samstag Sonntag | der die das den des von vom zu in im am an um es er als hat war so bis""",
    "es": """que una por para como más pero sus fue está están esta este muy también entre
        sobre desde hasta cuando donde según años año ayer hoy dijo tiene han había ser fueron
        durante porque hay qué lunes martes miércoles jueves viernes | el la los las de del y en un
        al a se su lo le es no ha son me mi con""",
    "fr": """une est dans pour que qui sur avec sont été aux cette ces elle ils nous vous je mais
        ont être était fait comme leur sa ses très où après depuis aussi avait chez ne c'est s'est
        qu'il d'un d'une lundi mardi mercredi jeudi vendredi | le la les de des du et un en au il a
        pas par ce se son plus ou hier à""",
    "it": """che è una sono della delle degli nel nella nei alla alle gli anche più dopo essere
        stato stata hanno questo questa suo sua sul sulla tra ieri oggi anni perché molto dal
        dalla lunedì martedì mercoledì giovedì venerdì | il la le lo i di del dei da e ed un a al in
        per non si ha ma come era con""",
    "nl": """het een niet zijn voor dat ook naar wordt werd worden heeft hebben bij uit aan maar
        nog hij zij wij ik deze dit wel geen zich tegen tussen volgens omdat gisteren vandaag jaar
        zei woont waren maandag dinsdag woensdag donderdag vrijdag | de van en in op te is was met
        die er om als door of je ze""",
    "pt": """que não uma foi para com por mais são está pelo pela ao aos é também seu sua seus
        entre sobre como muito já até quando ele ela nas nos foram ontem hoje disse anos tem ser em
        segunda-feira você | o a os as de do da dos das e um no na se mas ou à""",
}
_TELLING = {code: frozenset(s.partition("|")[0].split()) for code, s in _FUNCTION_WORDS.items()}
_ALL = {code: frozenset(s.replace("|", "").split()) for code, s in _FUNCTION_WORDS.items()}
_ANY_TELLING = frozenset().union(*_TELLING.values())
_OTHER_LETTER = re.compile(
    r"[^\W\d_\0-\u036f\u1d00-\u2bff\ufb00-\ufb4f\uff00-\uff5f\U00010000-\U0001ffff]"
)
_LATIN_LETTER = re.compile("[A-Za-z]")

_MIN_SHARE = 0.2  # in prose, a third or more of the words are in these lists
_MIN_OTHER_LETTERS = 12


class Guess(NamedTuple):
    language: str | None  # a key of NAMES, or OTHER_SCRIPT
    weight: int  # about the number of words that speak for it


def guess_language(text: str) -> Guess:
    """None for lists, names, code and anything else that is not clearly prose of one language.

    Capitalised words do not count, as they may be names. The exceptions are the text's first word
    and German's days of the week.
    """
    words = text.split()
    if not words:
        return Guess(None, 0)
    words[0] = words[0].lower()
    n_english = sum(map(_ENGLISH.__contains__, words))
    if 10 * n_english >= len(words):
        return Guess("en", n_english)
    if not text.isascii():
        n_other = len(_OTHER_LETTER.findall(text))
        if n_other >= max(_MIN_OTHER_LETTERS, 3 * len(_LATIN_LETTER.findall(text))):
            return Guess(OTHER_SCRIPT, n_other // 10)
    if not _ANY_TELLING.isdisjoint(words):
        counts = Counter(words)
        present = {code: own.intersection(counts) for code, own in _ALL.items()}
        telling = {code: len(_TELLING[code] & found) for code, found in present.items()}
        best = max(present, key=lambda code: len(present[code]) + 2 * telling[code])
        n_own = sum(counts[word] for word in present[best])
        # A short sentence may have one telling word. A long list may have one by chance.
        is_varied = len(present[best]) >= 2 and telling[best] >= (1 if len(words) <= 12 else 2)
        is_varied = is_varied and len(present[best]) + telling[best] >= 4
        if is_varied and n_own >= max(_MIN_SHARE * len(words), 5 * n_english):
            return Guess(best, n_own)
    return Guess("en" if n_english else None, n_english)
