"""Keeping several cores busy with one stream of batches.

Python's share of the work stays in the calling thread. Other threads only run the network.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import TypeVar

from laminer.backends import Backend
from laminer.features.passages import Passage
from laminer.features.quantization import Floats

T = TypeVar("T")
# A long job should often call the function that it is given, which raises if nobody waits for it.
Job = Callable[[Callable[[], object]], T]
# A key to give back, the passages, and whether the batch is full
Batches = Iterable[tuple[T, Sequence[Passage], bool]]


def results_in_order(jobs: Iterable[tuple[Job[T], bool]], threads: int) -> Iterator[T]:
    """Each job comes with whether it is large. Threads start only at the first that is."""
    remaining = iter(jobs)
    for job, is_large in remaining:
        if is_large and threads > 1:
            yield from _overlapped(chain([job], (later for later, _ in remaining)), threads)
        else:
            yield job(lambda: None)


def _overlapped(jobs: Iterable[Job[T]], threads: int) -> Iterator[T]:
    running: deque[Future[T]] = deque()
    is_wanted = True

    def check() -> None:
        if not is_wanted:
            raise CancelledError

    with ThreadPoolExecutor(threads, "laminer") as pool:
        try:
            for job in jobs:
                running.append(pool.submit(job, check))
                while running and (len(running) > threads + 1 or running[0].done()):
                    yield running.popleft().result()
            yield from (future.result() for future in running)
        finally:
            is_wanted = False


def emissions_in_order(backend: Backend, batches: Batches[T]) -> Iterator[tuple[T, Floats | None]]:
    """Each batch's key with its emissions, or with None if it has no passages."""

    def run(key: T, features: object, check: object) -> tuple[T, Floats | None]:
        return key, None if features is None else backend.emissions(features)

    jobs = (
        (partial(run, key, backend.features(passages) if passages else None), is_full)
        for key, passages, is_full in batches
    )
    return results_in_order(jobs, backend.concurrent_batches)
