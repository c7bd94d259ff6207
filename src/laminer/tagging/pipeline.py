"""Keeping several cores busy with one stream of batches.

Python's share of the work stays in the calling thread. Other threads only run the network, which
holds no interpreter lock.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Task(NamedTuple, Generic[T]):
    run: Callable[[], T]
    is_small: bool  # not worth another thread


def results_in_order(tasks: Iterable[Task[T]], threads: int) -> Iterator[T]:
    """If `tasks` fails, the results of those that came before are given before the error."""
    remaining = _then_error(tasks)
    for first in remaining:
        if isinstance(first, Exception):
            raise first
        if threads > 1 and not first.is_small:
            yield from _overlapped(chain([first], remaining), threads)
            return
        yield first.run()


def _overlapped(tasks: Iterator[Task[T] | Exception], threads: int) -> Iterator[T]:
    running: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads, "laminer") as pool:
        for task in tasks:
            if isinstance(task, Exception):
                yield from (future.result() for future in running)
                raise task
            running.append(pool.submit(task.run))
            while running and (len(running) > threads or running[0].done()):
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _then_error(items: Iterable[T]) -> Iterator[T | Exception]:
    try:
        yield from items
    except Exception as error:
        yield error
