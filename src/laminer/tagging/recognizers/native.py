"""A network in the compiled core as a recognizer. It finds what `NeuralRecognizer` would."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from laminer.backends.native import NativeNetwork
from laminer.backends.threads import results_in_order
from laminer.documents import Document, Entity
from laminer.errors import LaminerError
from laminer.features.passages import batched
from laminer.tagging.explanation import Explainer
from laminer.tagging.recognizers import Recognizer
from laminer.text.overlaps import reconciled

_BATCH_CHARACTERS = 30_000  # with larger batches, one thread waits for another at the end


@dataclass(frozen=True, eq=False)
class NativeRecognizer(Recognizer):
    """Finds `labels`, which for the older network of a fine-tuned model are only some it knows."""

    labels: tuple[str, ...]
    network: NativeNetwork = field(repr=False)
    threads: int = field(default=1, repr=False)
    explainer: Explainer | None = field(default=None, repr=False)
    # What a pickle holds. It opens the model anew, on a machine that may lack the core.
    reopen: Callable[[], Recognizer] | None = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.reopen is None:
            raise LaminerError("Only a tagger of a stored model can be pickled.")
        return self.reopen, ()

    def recognize(self, documents: Iterable[Document], min_score: float) -> Iterator[list[Entity]]:
        network = self.network
        jobs = (
            (partial(network.tag, batch, min_score), sum(map(_size, batch)) >= _BATCH_CHARACTERS)
            for batch in batched(documents, _size, _BATCH_CHARACTERS)
        )
        keeps_all = self.labels == network.labels
        for batch in results_in_order(jobs, self.threads):
            for entities in batch:
                entities = reconciled(entities, min_score, network.n_layers)
                yield entities if keeps_all else [e for e in entities if e.label in self.labels]


def _size(document: Document) -> int:
    """Such that a batch of empty texts is bounded too"""
    return 24 + len(document.text)
