"""Standard input and output as a command in a pipeline needs them."""

import queue
import sys
import threading
from collections.abc import Iterable, Iterator

from laminer.documents import Document
from laminer.errors import file_errors
from laminer.formats.files import encode

_READ_AHEAD_DOCUMENTS = 1024
_READ_AHEAD_CHARACTERS = 200_000


def as_they_arrive(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Groups of whatever has been read so far, so that a slow pipe is never waited for."""
    waiting: queue.SimpleQueue[Document | BaseException | None] = queue.SimpleQueue()
    room = threading.Semaphore(_READ_AHEAD_DOCUMENTS)

    def weight(document: Document) -> int:
        share = len(document.text) * _READ_AHEAD_DOCUMENTS // _READ_AHEAD_CHARACTERS
        return min(1 + share, _READ_AHEAD_DOCUMENTS)

    def read() -> None:
        try:
            for document in documents:
                for _ in range(weight(document)):
                    room.acquire()
                waiting.put(document)
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [waiting.get()]
        items += [waiting.get() for _ in range(waiting.qsize())]
        if group := [item for item in items if isinstance(item, Document)]:
            room.release(sum(map(weight, group)))
            yield group
        if isinstance(items[-1], BaseException):
            raise items[-1]
        if items[-1] is None:
            return


def write_standard_output(pieces: Iterable[str]) -> None:
    for piece in pieces:
        with file_errors("write", "standard output"):
            sys.stdout.buffer.write(encode(piece))
            sys.stdout.buffer.flush()
