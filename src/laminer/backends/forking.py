"""A fork waits until no other thread is inside a back end.

A child has only the thread that forked. A lock that another thread held, in the word cache or in
ONNX Runtime's allocator, would stay locked in it forever.
"""

import os
import threading


class _ForkBarrier:
    """Any number of threads may be inside a `with` block at once. The blocks must not nest."""

    def __init__(self) -> None:
        self._entrance = threading.Lock()  # a waiting fork keeps further threads out
        self._changed = threading.Condition(threading.Lock())
        self._inside: set[int] = set()

    def __enter__(self) -> None:
        with self._entrance, self._changed:
            self._inside.add(threading.get_ident())

    def __exit__(self, *error: object) -> None:
        with self._changed:
            self._inside.discard(threading.get_ident())
            self._changed.notify()

    def close(self) -> None:
        self._entrance.acquire()
        self._changed.acquire()
        self._changed.wait_for(lambda: self._inside <= {threading.get_ident()})

    def open(self) -> None:
        self._changed.release()
        self._entrance.release()


fork_barrier = _ForkBarrier()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=fork_barrier.close,
        after_in_parent=fork_barrier.open,
        after_in_child=fork_barrier.open,
    )
