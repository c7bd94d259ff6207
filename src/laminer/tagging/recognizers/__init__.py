"""Recognizers: documents in, scored spans out. Each kind has a file in this package."""

from collections.abc import Collection, Iterable, Sequence
from typing import Protocol

from laminer.documents import Document, Entity


class Recognizer(Protocol):
    """One source of entities in a `Tagger`, such as a network or a list of phrases.

    Subclass it, or give any class the same members:

    ```python
    class Invoices(laminer.Recognizer):
        labels = ("INVOICE",)
        is_rule = True

        def recognize(self, documents, min_score):
            for document in documents:
                matches = re.finditer("INV-[0-9]{6}", document.text)
                yield [laminer.Entity(*m.span(), "INVOICE", score=1.0) for m in matches]


    tagger = laminer.Tagger([*laminer.load().recognizers, Invoices()])
    ```

    Attributes:
        labels: The labels that it can give.
        is_rule: Whether its entities replace those they overlap, whatever the scores.
    """

    labels: Collection[str]
    is_rule: bool = False

    def recognize(
        self, documents: Iterable[Document], min_score: float
    ) -> Iterable[Sequence[Entity]]:
        """Give the entities of each document, in the documents' order.

        Args:
            documents: A stream that may be endless, so read only a bounded way ahead.
            min_score: If above 0, every span with at least this score is wanted, even those that
                overlap. The tagger drops lower-scoring entities, so this may be ignored.
        """
        ...
