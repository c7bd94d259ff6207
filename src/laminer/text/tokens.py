"""The tokenizer: stored settings, applied alike in training and tagging."""

import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import regex
from numpy.typing import NDArray

from laminer import core
from laminer.documents import Document, Sentences
from laminer.text.layout import compiled_references, item_boundaries, restore_words
from laminer.text.sentences import find_sentence_starts

Indices = NDArray[np.int64]

# The white space before a token. Text that came as tokens has none to speak of.
UNKNOWN_SPACE, NO_SPACE, SPACE, LINE_BREAK = range(4)

APOSTROPHES = "'’ʼ"
HYPHENS = "-‐‑"
# Scripts written without spaces: each character, with its marks, is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}ʼ]]"
# Marks and invisible characters, such as a soft hyphen, never end a word.
_RUN = rf"{LETTER}++(?:\p{{M}}++{LETTER}*+|[\p{{Cf}}--\u200b]++{LETTER}++){{0,99}}+"
_CLITIC = rf"[{APOSTROPHES}](?i:s|re|ve|ll|d|m)(?![\p{{L}}\p{{N}}\p{{M}}])"
_NEGATION = rf"(?i:n[{APOSTROPHES}]t)(?![\p{{L}}\p{{N}}\p{{M}}])"
# One visible character with all that modifies it: marks, skin tones, joined emoji, a flag's pair.
_SYMBOL = (
    r"\p{Regional_Indicator}{2}|[^\s\p{Cf}\p{Cc}]"
    r"(?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic}){0,30}+"
)
_LINE_BREAK = regex.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")


@dataclass(frozen=True)
class TokenizerSettings:
    """How a model cuts raw text into tokens. The defaults resemble English newswire corpora."""

    word_joiners: str = "-&.'"  # kept inside a word: Oslo-based, AT&T, O'Dell
    digit_joiners: str = "-.,:/"  # kept between digits: 1,000.5
    clitics: bool = True  # 's and n't are tokens of their own
    initials: bool = True  # J. and U.S. keep their full stop
    abbreviations: tuple[str, ...] = ()  # further words that keep it, listed without it
    prefixes: str = ""  # kept at the start of a word: @name, #topic
    links: bool = True  # a web address is one token
    repeats: bool = True  # -- and ... are one token each
    characters: bool = False  # every character is a token, whatever the above say
    # Models whose manifests lack the next three were trained and measured without them.
    restore_words: bool = False  # &amp; is read as &, and a word hyphenated at a line end as one
    separate_items: bool = False  # no entity crosses a tab, or a line break in a list of names
    punctuation_entities: bool = True  # in raw text, an entity may be punctuation alone, such as @


@dataclass(frozen=True)
class Tokens:
    """The tokens of one document. All arrays but the last two have one entry per token."""

    words: list[str]
    starts: Indices
    ends: Indices
    spacing: Indices
    sentence_starts: Indices  # the first token of each sentence, given or guessed
    block_starts: Indices  # those that no entity crosses: given sentences, paragraphs or items

    def __len__(self) -> int:
        return len(self.words)


def tokenize(document: Document, tokenizer: TokenizerSettings) -> Tokens:
    """A document's given tokens or, if it has none, those that the tokenizer finds."""
    if document.sentences is not None:
        return _given_tokens(document.text, document.sentences)
    return split_text(document.text, tokenizer)


def split_text(text: str, tokenizer: TokenizerSettings) -> Tokens:
    if core.kernels():
        return Tokens(*compiled_tokenizer(tokenizer).split(text))
    if not (tokenizer.restore_words and (restored := restore_words(text))):
        return _split(text, tokenizer)
    tokens = _split(restored.text, tokenizer)
    return replace(
        tokens, starts=restored.original(tokens.starts), ends=restored.original(tokens.ends)
    )


def _split(text: str, tokenizer: TokenizerSettings) -> Tokens:
    # Letting go of the interpreter lock for each token would cost more than finding it.
    # The parts are gap, token, gap, ..., token, gap.
    parts = token_pattern(tokenizer).split(text, concurrent=False)
    offsets = np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)))
    words, starts, ends = parts[1::2], offsets[:-1:2], offsets[1::2]

    spacing = np.full(len(words), SPACE)
    spacing[1:][starts[1:] == ends[:-1]] = NO_SPACE
    line_breaks = [match.start() for match in _LINE_BREAK.finditer(text, concurrent=False)]
    breaks_before = np.bincount(np.searchsorted(starts, line_breaks), minlength=len(words))
    breaks_before = breaks_before[: len(words)]
    breaks_before[:1] = 2
    spacing[breaks_before > 0] = LINE_BREAK
    # One line break may only wrap a line; a blank line ends a paragraph.
    starts_sentence = breaks_before > 1
    if tokenizer.separate_items and (boundaries := item_boundaries(text, line_breaks)):
        items = np.searchsorted(starts, boundaries)
        starts_sentence[items[items < len(words)]] = True
    block_starts = np.flatnonzero(starts_sentence)
    starts_sentence[find_sentence_starts(text, starts)] = True
    sentence_starts = np.flatnonzero(starts_sentence)
    return Tokens(words, starts, ends, spacing, sentence_starts, block_starts)


def _given_tokens(text: str, sentences: Sentences) -> Tokens:
    spans = [span for sentence in sentences for span in sentence]
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    lengths = np.array([len(sentence) for sentence in sentences if sentence], np.int64)
    firsts = np.cumsum(lengths) - lengths
    words = [text[start:end] for start, end in spans]
    return Tokens(words, starts, ends, np.full(len(spans), UNKNOWN_SPACE), firsts, firsts)


def with_look_alikes(joiners: str) -> str:
    """The joiners ' and - stand for their typographic forms too."""
    return joiners.replace("'", APOSTROPHES).replace("-", HYPHENS)


def _spellings(abbreviations: tuple[str, ...]) -> list[str]:
    forms = {
        unicodedata.normalize(form, spelling)
        for abbreviation in abbreviations
        for spelling in (abbreviation, abbreviation.upper())
        for form in ("NFC", "NFD")
    }
    return sorted(forms)


@lru_cache(maxsize=32)
def compiled_tokenizer(tokenizer: TokenizerSettings) -> "core.extension.Tokenizer":
    """The same rule as `token_pattern` and `_split`, over Unicode classes that never change."""
    settings = vars(tokenizer) | {
        "word_joiners": with_look_alikes(tokenizer.word_joiners),
        "digit_joiners": with_look_alikes(tokenizer.digit_joiners),
        "abbreviations": _spellings(tokenizer.abbreviations),
    }
    return core.extension.Tokenizer(settings, compiled_references())


def _any_of(characters: str) -> str:
    return "[" + "".join(f"\\U{ord(character):08x}" for character in characters) + "]"


@lru_cache(maxsize=32)
def token_pattern(tokenizer: TokenizerSettings) -> regex.Pattern[str]:
    """One group that matches a token. Repeats are possessive, so time is linear, and those of
    groups are bounded, as the engine keeps a record of each.
    """
    if tokenizer.characters:
        return regex.compile(f"({_SYMBOL})", regex.V1)
    joints = []
    if tokenizer.word_joiners:
        # Between two digits only the digit joiners apply. A full stop between a lower-case
        # letter and a capital is a missing space, as in "Oslo.Then".
        joints.append(
            rf"(?={_any_of(with_look_alikes(tokenizer.word_joiners))})"
            r"(?!(?<=\d).\d|(?<=\p{Ll}\p{M}{0,3})\.\p{Lu})"
            + (rf"(?!{_CLITIC})." if tokenizer.clitics else ".")
        )
    if tokenizer.digit_joiners:
        joints.append(rf"(?<=\d){_any_of(with_look_alikes(tokenizer.digit_joiners))}(?=\d)")
    word = _RUN + (rf"(?:(?:{'|'.join(joints)}){_RUN}){{0,30}}+" if joints else "")

    abbreviated = [r"\p{Lu}\p{M}{0,3}", r"(?:\p{L}\p{M}{0,3}\.){1,5}\p{L}\p{M}{0,3}"]
    abbreviated = abbreviated if tokenizer.initials else []
    abbreviated += map(regex.escape, _spellings(tokenizer.abbreviations))
    if abbreviated:
        word += rf"(?:\.(?!\.)(?<=(?<![\w{APOSTROPHES}&-])(?:{'|'.join(abbreviated)})\.))?+"

    # Most tokens are plain letters or a comma before a space; trying that first saves time.
    choices = [r"[A-Za-z]++(?=,? )", r",(?= )"]
    if tokenizer.links:
        choices.append(r"(?:https?://|www\.)[!#-'*-;=?-Z_a-z~]{1,2000}(?<=[\w/])")
    if tokenizer.clitics:
        choices += [_NEGATION, rf"[A-Za-z]{{1,6}}(?={_NEGATION})", rf"(?<=[\w.]){_CLITIC}"]
    if tokenizer.prefixes:
        choices.append(rf"(?<!\w){_any_of(tokenizer.prefixes)}\w++")
    choices.append(word)
    if tokenizer.repeats:
        choices.append(r"\.\.++|--++")
    choices.append(_SYMBOL)
    return regex.compile(rf"(?=\S)({'|'.join(choices)})", regex.V1)


def is_punctuation(text: str) -> bool:
    return all(unicodedata.category(character)[0] in "PZ" for character in text)
