"""Which texts to label next: those with the most doubtful entities, and unlike each other."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from laminer.documents import Document

CANDIDATE_SCORE = 0.05  # the `min_score` that the texts must be tagged with
_WORD = re.compile(r"\w+")
_REPEAT_VALUE = 0.3  # of a word, for each text with it that is already chosen
_UNNOTICED = 0.01  # the doubt about any word, as a model may overlook an entity altogether
_SHORT_WORDS = 50  # a longer text must be worth the time that it takes to read


def choose(tagged: Sequence[Document], n: int, labelled: Iterable[Document] = ()) -> list[int]:
    """The indices of the `n` texts that are most worth labelling, the best first.

    A span with the probability p is in doubt by p(1 - p), which is shared among its words. A word
    counts for more if many texts have it, and for less each time that it is chosen. As gains only
    fall, the greedy choice needs to look again at just the few best texts (Minoux 1978).
    """
    doubts = list(map(_doubts, tagged))
    n_texts = Counter(word for own in doubts for word in own)
    worth = {word: 1 + math.log(count) for word, count in n_texts.items()}
    for word in {word for document in labelled for word in _words(document.text)} & worth.keys():
        worth[word] *= 1 - _REPEAT_VALUE

    def gain(index: int) -> float:
        own = doubts[index]
        return sum(doubt * worth[word] for word, doubt in own.items()) / max(len(own), _SHORT_WORDS)

    heap = [(-gain(index), index) for index in range(len(tagged))]
    heapq.heapify(heap)
    chosen: list[int] = []
    while heap and len(chosen) < n:
        _, index = heapq.heappop(heap)
        if heap and (now := -gain(index)) > heap[0][0]:
            heapq.heappush(heap, (now, index))
            continue
        chosen.append(index)
        for word, doubt in doubts[index].items():
            worth[word] *= 1 - (1 - _REPEAT_VALUE) * min(doubt / (10 * _UNNOTICED), 1)
    return chosen


def _doubts(document: Document) -> dict[str, float]:
    in_spans: dict[tuple[int, str], float] = {}
    for entity in document.entities:
        words = list(_WORD.finditer(entity.text))
        score = entity.score or 0
        for word in words:
            key = entity.start + word.start(), word[0].casefold()
            in_spans[key] = in_spans.get(key, 0) + score * (1 - score) / math.sqrt(len(words))
    doubts = dict.fromkeys(_words(document.text), _UNNOTICED)
    for (_, text), doubt in in_spans.items():
        doubts[text] = max(doubts.get(text, 0), doubt)
    return doubts


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
