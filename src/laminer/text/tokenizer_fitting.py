"""Choose the tokenizer settings that suit a training corpus.

Given tokens show how the corpus was cut, and the settings imitate them. For raw text they give
up each way of joining that hides entity edges. Either way the choice is made once for the whole
corpus: no single text is ever cut by looking at its own entities.
"""

import dataclasses
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import regex

from laminer.documents import Document
from laminer.text.alignment import trimmed_span
from laminer.text.joining import in_batches
from laminer.text.tokens import APOSTROPHES, HYPHENS, TokenizerSettings, is_punctuation, split_text

logger = logging.getLogger(__name__)

_JOINERS = "-&.'/,:_+"
_PLAIN = str.maketrans(dict.fromkeys(APOSTROPHES, "'") | dict.fromkeys(HYPHENS, "-"))
# Titles and company forms that a corpus which keeps full stops may happen not to show.
_ABBREVIATIONS = "Mr Mrs Ms Dr Prof St Mt Jr Sr Gen Gov Sen Rep Inc Corp Co Ltd Bros vs"
# A corpus that splits at a character still has it inside a few tokens, and one that keeps it
# still has it alone as a dash. It counts as kept above this ratio of inside to alone.
_KEPT_RATIO = 0.25
# The share of entities that a way of joining may hide in raw text.
_HIDDEN_SHARE = 0.002
# The other ways of joining or cutting, each with the value that turns it off.
_SWITCHES: dict[str, Any] = {
    "abbreviations": (),
    "initials": False,
    "prefixes": "",
    "links": False,
    "repeats": False,
    "restore_words": False,
    "separate_items": False,
}
_SAMPLE_CHARACTERS = 1_000_000


def fit_tokenizer(
    documents: Sequence[Document], inherited: TokenizerSettings | None = None
) -> TokenizerSettings:
    """Settings that are `inherited` from a model change only as far as entity edges demand."""
    sentences = [
        [document.text[start:end].translate(_PLAIN) for start, end in sentence]
        for document in documents
        for sentence in document.sentences or ()
    ]
    default = TokenizerSettings(abbreviations=tuple(sorted(_ABBREVIATIONS.split())))
    names = (entity.text for document in documents for entity in document.entities)
    tokenizer = inherited or dataclasses.replace(
        _imitate(sentences, default) if sentences else default,
        restore_words=True,
        separate_items=True,
        punctuation_entities=False,
    )
    if any(map(is_punctuation, names)):
        tokenizer = dataclasses.replace(tokenizer, punctuation_entities=True)
    raw = [document for document in documents if document.sentences is None and document.entities]
    stride = 1 + sum(len(document.text) for document in raw) // _SAMPLE_CHARACTERS
    fitted = _reach_edges(raw[::stride], tokenizer)
    if inherited and (changed := [k for k, v in vars(fitted).items() if v != vars(inherited)[k]]):
        logger.info(
            "Entities of the new data start or end inside the old model's tokens, so the tokenizer "
            f"will cut finer ({', '.join(changed)})."
        )
    return fitted


def _imitate(sentences: list[list[str]], default: TokenizerSettings) -> TokenizerSettings:
    counts = Counter(word for sentence in sentences for word in sentence)
    if sum(n for word, n in counts.items() if len(word) == 1) > 0.98 * counts.total():
        return TokenizerSettings(characters=True)
    # Tokens are joined by spaces, so that one pattern finds a habit and another its opposite.
    text = "\n".join(" ".join(sentence) for sentence in sentences)

    def keeps(whole: str, split: str, otherwise: bool) -> bool:
        n_whole, n_split = (len(regex.findall(pattern, text)) for pattern in (whole, split))
        return n_whole > _KEPT_RATIO * n_split if n_whole or n_split else otherwise

    def joiners(side: str, usual: str) -> str:
        return "".join(
            joiner
            for joiner in _JOINERS
            if keeps(
                rf"(?<={side})\{joiner}(?={side})",
                rf"(?<={side} )\{joiner}(?= {side})",
                joiner in usual,
            )
        )

    initials = keeps(r"(?<!\w)\p{Lu}\.", r"(?<!\S)\p{Lu} \. ", default.initials)
    # An abbreviation has its full stop attached more often than it has one as the next token.
    before_stop = Counter(regex.findall(r"(?<!\S)\S+(?= \.(?!\S))", text))
    abbreviations = {
        word[:-1]
        for word, count in counts.items()
        if regex.fullmatch(r"[\p{L}\p{M}]{2,10}\.", word)
        and count > max(before_stop[word[:-1]], counts[word[:-1]] / 20)
    }
    if initials:
        abbreviations |= {word for word in default.abbreviations if f" {word} . " not in text}
    return TokenizerSettings(
        word_joiners=joiners(r"\p{L}", default.word_joiners),
        digit_joiners=joiners(r"\d", default.digit_joiners),
        clitics=keeps(r"(?<= )'s(?!\S)", r"(?:\w|' )(?:'s|(?<=' )s)(?!\S)", default.clitics),
        initials=initials,
        abbreviations=tuple(sorted(abbreviations)),
        prefixes="".join(
            sign for sign in "@#" if keeps(rf"(?<!\S)\{sign}\w", rf"(?<!\S)\{sign} \w", False)
        ),
        links=keeps(r"https?://\w", r"https? :", default.links),
        repeats=keeps(r"\.\.|--", r"\. \. |- - ", default.repeats),
    )


def _reach_edges(documents: Sequence[Document], tokenizer: TokenizerSettings) -> TokenizerSettings:
    documents = [joined for joined, _ in in_batches(documents)]
    tolerance = _HIDDEN_SHARE * sum(len(document.entities) for document in documents)
    hidden = _hidden_edges(documents, tokenizer)
    while hidden > tolerance:
        trials = [(_hidden_edges(documents, _without(tokenizer, w)), w) for w in _ways(tokenizer)]
        useful = sorted((t for t in trials if hidden - t[0] > tolerance), key=lambda t: t[0])
        if not useful:
            break
        # The best first. Each later one is tried again, as those before it may have done its work.
        for _, way in useful:
            finer = _without(tokenizer, way)
            if hidden - (fewer := _hidden_edges(documents, finer)) > tolerance:
                hidden, tokenizer = fewer, finer
    return tokenizer


def _ways(tokenizer: TokenizerSettings) -> Iterator[tuple[str, str]]:
    """The ways of joining that are in use: a setting's name and, for joiners, one character."""
    for name in ("word_joiners", "digit_joiners"):
        yield from ((name, joiner) for joiner in getattr(tokenizer, name))
    yield from ((name, "") for name in _SWITCHES if getattr(tokenizer, name))


def _without(tokenizer: TokenizerSettings, way: tuple[str, str]) -> TokenizerSettings:
    name, joiner = way
    value = getattr(tokenizer, name).replace(joiner, "") if joiner else _SWITCHES[name]
    return dataclasses.replace(tokenizer, **{name: value})


def _hidden_edges(documents: Sequence[Document], tokenizer: TokenizerSettings) -> int:
    """Edges inside a token, and entities that a boundary cuts in two."""
    hidden = 0
    for document in documents:
        tokens = split_text(document.text, tokenizer)
        starts, ends = np.array([trimmed_span(entity) for entity in document.entities]).T
        hidden += np.isin(starts, tokens.starts, invert=True).sum()
        hidden += np.isin(ends, tokens.ends, invert=True).sum()
        boundaries = tokens.starts[tokens.block_starts]
        hidden += (boundaries.searchsorted(starts, "right") < boundaries.searchsorted(ends)).sum()
    return int(hidden)
