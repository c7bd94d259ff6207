"""A list of phrases as a recognizer."""

from collections.abc import Iterable, Iterator, Mapping

from laminer.documents import Document, Entity
from laminer.tagging.recognizers import Recognizer
from laminer.text.phrases import PhraseMatcher


class PhraseRecognizer(Recognizer):
    """Gives each listed phrase its label, with a score of 1."""

    is_rule = True

    def __init__(self, phrases: Mapping[str, str]) -> None:
        self.labels = tuple(sorted(set(phrases.values())))
        self._matcher = PhraseMatcher(phrases.items())

    def recognize(self, documents: Iterable[Document], min_score: float) -> Iterator[list[Entity]]:
        for document in documents:
            text, matches = document.text, self._matcher.find(document)
            yield [Entity(a, b, label, text=text[a:b], score=1.0) for a, b, label in matches]
