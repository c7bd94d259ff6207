"""Keeping several cores busy with one stream of batches.

Python's share of the work stays in the calling thread. Other threads only run the network.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

from laminer.backends import Backend, emissions_of
from laminer.features.passages import Passage
from laminer.features.quantization import Floats

T = TypeVar("T")
# A key to give back, the passages, and whether the batch is full: a small one is not worth a thread
Batches = Iterable[tuple[T, Sequence[Passage], bool]]


def emissions_in_order(backend: Backend, batches: Batches[T]) -> Iterator[tuple[T, Floats | None]]:
    """Each batch's key with its emissions, or with None if it has no passages."""
    remaining = iter(batches)
    for key, passages, is_full in remaining:
        if is_full and backend.concurrent_batches > 1:
            yield from _overlapped(backend, chain([(key, passages, is_full)], remaining))
        else:
            yield key, emissions_of(backend, passages) if passages else None


def _overlapped(backend: Backend, batches: Batches[T]) -> Iterator[tuple[T, Floats | None]]:
    running: deque[Future[tuple[T, Floats | None]]] = deque()

    def run(key: T, features: object) -> tuple[T, Floats | None]:
        return key, None if features is None else backend.emissions(features)

    with ThreadPoolExecutor(threads := backend.concurrent_batches, "laminer") as pool:
        for key, passages, _ in batches:
            running.append(pool.submit(run, key, backend.features(passages) if passages else None))
            while running and (len(running) > threads or running[0].done()):
                yield running.popleft().result()
        yield from (future.result() for future in running)
