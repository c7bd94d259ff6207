"""What a document is, in a file of sentences that marks none.

The document memory helps where neighbouring sentences come from one text and can mislead where
they were shuffled. So the file is measured: in running text a rare word tends to come back in the
next sentence far more often than in a distant one.
"""

from collections import Counter
from collections.abc import Sequence

SENTENCES_PER_RUN = 16
_RUNNING_TEXT_RATIO = 4
_MIN_SHARED_WORDS = 20


def is_running_text(sentences: Sequence[Sequence[str]]) -> bool:
    near, far = shared_rare_words(sentences)
    return near >= max(_MIN_SHARED_WORDS, _RUNNING_TEXT_RATIO * far)


def shared_rare_words(sentences: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Rare words that sentences share with the next one, and with the one half a file away."""
    vocabularies = [set(map(str.lower, sentence)) for sentence in sentences]
    counts = Counter(word for vocabulary in vocabularies for word in vocabulary)
    limit = max(4, len(sentences) // 100)
    rare = {word for word, count in counts.items() if count <= limit and word.isalpha()}
    vocabularies = [vocabulary & rare for vocabulary in vocabularies]

    def shared(distance: int) -> int:
        others = vocabularies[distance:] + vocabularies[:distance]
        return sum(len(a & b) for a, b in zip(vocabularies, others, strict=True))

    return shared(1), shared(len(sentences) // 2)
