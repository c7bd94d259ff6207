"""Text as treebanks and transcripts have it: cut into tokens, with escapes and hesitations."""

import random
from collections.abc import Iterable, Iterator
from itertools import pairwise

from laminer import Document
from laminer.text.alignment import covered_tokens
from laminer.text.schemes import encode_tags
from laminer.text.tokens import NO_SPACE, TokenizerSettings, split_text

_TOKENIZER = TokenizerSettings(
    word_joiners="&.'",
    abbreviations=("Co", "Corp", "Dr", "Inc", "Jr", "Ltd", "Mr", "Mrs", "Ms", "St"),
)
_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", "—": "--", "“": "``", "”": "''"}
_SPOKEN_STOPS = {".": "/.", "?": "/?"}
_HESITATIONS = ("uh", "um", "er", "ah", "oh", "%uh", "%um", "%eh", "Uh", "Um", "Mm", "Yeah", "Well")


def as_treebank(documents: Iterable[Document]) -> Iterator[Document]:
    """A third become transcripts, which have no commas or quotation marks."""
    generator = random.Random(0)
    for document in documents:
        tokens = split_text(document.text, _TOKENIZER)
        covered = covered_tokens(document.entities, tokens)
        if not all(is_exact for _, is_exact in covered):
            continue
        tags = encode_tags([chunk for chunk, _ in covered], len(tokens), "IOB2")
        is_spoken = generator.random() < 1 / 3
        starts = [s for s in tokens.sentence_starts.tolist() if not tags[s].startswith("I-")]
        sentences: list[list[tuple[str, str]]] = []
        for first, stop in pairwise([*starts, len(tokens)]):
            sentences.append(sentence := [])
            for index in range(first, stop):
                word, tag = tokens.words[index], tags[index]
                if word == '"':
                    word = "”" if tokens.spacing[index] == NO_SPACE else "“"
                if is_spoken and not tag.startswith("I-") and generator.random() < 0.03:
                    sentence.append((generator.choice(_HESITATIONS), "O"))
                if is_spoken and index == stop - 1:
                    word = _SPOKEN_STOPS.get(word, word)
                if not (is_spoken and word in ",“”" and not tag.startswith("B-")):
                    sentence.append((_ESCAPES.get(word, word), tag))
        if sentences := [sentence for sentence in sentences if sentence]:
            yield Document.from_tokens(sentences, labels=document.labels)
