"""Back ends run a network: passages of tokens in, emissions (tag scores) out."""

from collections.abc import Sequence
from typing import Any, Protocol

from laminer.features.passages import Passage
from laminer.features.quantization import Floats


class Backend(Protocol):
    @property
    def concurrent_batches(self) -> int:
        """How many calls of `emissions` are worth running at once."""

    def features(self, passages: Sequence[Passage]) -> Any:
        """The network's inputs, in a form of the back end's choice. Runs in the caller's thread."""

    def emissions(self, features: Any) -> Floats:
        """[tokens, layers, tags], with a pairwise CRF's scores of tag pairs after the tags.

        May run in any thread, and should not hold the interpreter lock.
        """


def emissions_of(backend: Backend, passages: Sequence[Passage]) -> Floats:
    return backend.emissions(backend.features(passages))
