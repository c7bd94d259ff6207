"""Keeping several cores busy with one stream of batches.

Python's share of the work stays in the calling thread. Other threads only run the network, which
holds no interpreter lock.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Task(NamedTuple, Generic[T]):
    run: Callable[[], T]
    is_small: bool  # not worth another thread


def results_in_order(tasks: Iterable[Task[T]], threads: int) -> Iterator[T]:
    """If `tasks` fails, the results of those that came before are given before the error."""
    if threads == 1:
        yield from (task.run() for task in tasks)
        return
    running: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads, "laminer") as pool:  # starts threads only as they are needed
        for task in _then_error(tasks):
            if isinstance(task, Exception):
                yield from (future.result() for future in running)
                raise task
            if task.is_small and not running:
                yield task.run()
                continue
            running.append(pool.submit(task.run))
            while running and (len(running) > threads or running[0].done()):
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _then_error(items: Iterable[T]) -> Iterator[T | Exception]:
    try:
        yield from items
    except Exception as error:
        yield error
