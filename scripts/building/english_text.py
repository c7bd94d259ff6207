"""The open English text that en_core_web_trf labels, by kind."""

import re
from collections.abc import Iterator
from pathlib import Path

import laminer
from building.open_text import articles, passages, shuffled
from laminer import Document

TEACHER = "en_core_web_trf"
WIKIGOLD = "wikigold/wikigold.conll.txt"
_BUSINESS = re.compile(
    r"[$£€¥%]|\b(?:[mb]illion|per ?cent|cents?|yuan|yen|shares?|stocks?|quarter|profits?|revenues?"
    r"|earnings|analysts?|investors?|Inc|Corp|Co|Ltd|chief executive|chairman|fiscal|index)\b"
)
_TURNS_TOGETHER = 4


def pools(corpora: Path) -> dict[str, list[Document]]:
    """Shuffled passages of each kind of text. Those about business are a kind of their own."""

    def cut(name: str, has_gaps: bool = False) -> list[Document]:
        texts = articles(corpora / name)
        return [p for key, text in texts for p in passages(key, text, has_gaps=has_gaps)]

    kinds = {
        "news": cut("open-text/en/wikinews.jsonl.gz", has_gaps=True),
        "encyclopaedia": cut("open-text/en/wikipedia.jsonl.gz", has_gaps=True),
        "government": cut("open-text/en/oanc-government.jsonl.gz") + cut("tab/train.jsonl.gz"),
        "contracts": cut("open-text/en/cuad-contracts.jsonl.gz"),
        "chat": list(_chats(corpora)),
        "speech": list(_speech(corpora)),
        "business": [],
    }
    for kind in ("news", "encyclopaedia"):
        general: list[Document] = []
        for passage in kinds[kind]:
            (kinds["business"] if _BUSINESS.search(passage.text) else general).append(passage)
        kinds[kind] = general
    return {kind: shuffled(documents) for kind, documents in kinds.items()}


def _chats(corpora: Path) -> Iterator[Document]:
    for key, text in articles(corpora / "sgd/train.jsonl.gz"):
        turns = text.split("\n")
        for first in range(0, len(turns), _TURNS_TOGETHER):
            yield Document("\n".join(turns[first : first + _TURNS_TOGETHER]), id=key)


def _speech(corpora: Path) -> Iterator[Document]:
    for genre in ("interview", "court"):
        for number, document in enumerate(laminer.read(corpora / f"gum/{genre}.conllu.gz")):
            yield from passages(f"{genre}-{number}", document.text.replace("\n", " "))


def social_media(corpora: Path) -> list[Document]:
    """One document per post. Neither corpus marks MISC as CoNLL does, so it is not annotated."""
    options = {"documents": "paragraph", "annotates": ["PER", "ORG", "LOC"]}
    # The Broad Twitter Corpus: section f is its test set and h its dev set.
    posts = [d for s in "abeg" for d in laminer.read(corpora / f"btc/{s}.conll", **options)]
    options["rename"] = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
    options["drop"] = ["product", "creative-work"]
    for name in ("wnut17train", "emerging.dev"):
        posts += laminer.read(corpora / f"wnut17/{name}.conll", **options)
    return posts
