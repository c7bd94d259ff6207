"""Retraining in a process of its own, so that the page never waits for it."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from typing import Self

from laminer.errors import LaminerError
from laminer.integrations.annotation.project import Project
from laminer.integrations.annotation.suggestions import Sources, run


class Retraining:
    """A thread here takes each job from the project to that process, and brings the round back."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._thread = threading.Thread(target=self._relay, daemon=True)
        self._start_worker()

    def _start_worker(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        arguments = theirs, self._project.sources
        self._worker = context.Process(target=_work, args=arguments, daemon=True)
        self._worker.start()
        theirs.close()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._project.close()
        self._worker.kill()
        self._thread.join()
        self._worker.join()

    def _relay(self) -> None:
        while (job := self._project.wait_for_job()) is not None:
            if not self._worker.is_alive():
                self._start_worker()
            try:
                self._pipe.send(job)
                result = self._pipe.recv()
            except (EOFError, OSError):
                self._worker.join()
                result = "The training process ended unexpectedly, and will be started again."
            self._project.finish_job(result)
        self._worker.kill()


def _work(pipe: Connection, sources: Sources) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    logging.getLogger("laminer").setLevel(logging.ERROR)
    os.environ["OMP_NUM_THREADS"] = "1"  # these batches are too small to gain from more
    if sys.platform != "win32":
        os.nice(1)
    # PyTorch takes seconds to load, which pass while the first texts are labelled.
    import laminer.training.loop.in_memory  # noqa: F401

    while True:
        try:
            pipe.send(run(pipe.recv(), sources))
        except LaminerError as error:
            pipe.send(str(error))
        except (EOFError, BrokenPipeError):
            return


def _end_with_the_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
