"""A command's inputs and outputs, as a pipeline needs them."""

import queue
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from laminer.documents import Document
from laminer.errors import LaminerError, file_errors
from laminer.formats.io.inputs import STANDARD_INPUT
from laminer.formats.io.outputs import encode
from laminer.formats.registry import format_for, writer_named
from laminer.store.catalogue import model_path
from laminer.store.folder import ModelFolder
from laminer.store.manifest import CARD, MANIFEST

_READ_AHEAD_DOCUMENTS = 1024
_READ_AHEAD_CHARACTERS = 200_000


def as_they_arrive(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Groups of whatever has been read so far, so that a slow pipe is never waited for."""
    waiting: queue.SimpleQueue[Document | BaseException | None] = queue.SimpleQueue()
    space = threading.Semaphore(_READ_AHEAD_DOCUMENTS)

    def weight(document: Document) -> int:
        share = len(document.text) * _READ_AHEAD_DOCUMENTS // _READ_AHEAD_CHARACTERS
        return min(1 + share, _READ_AHEAD_DOCUMENTS)

    def read() -> None:
        try:
            for document in documents:
                for _ in range(weight(document)):
                    space.acquire()
                waiting.put(document)
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        items = [waiting.get()]
        items += [waiting.get() for _ in range(waiting.qsize())]
        if group := [item for item in items if isinstance(item, Document)]:
            space.release(sum(map(weight, group)))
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


def check_files(
    paths: Iterable[str], output: Path | None, format: str | None, advice: str = ""
) -> None:
    """Refuse a missing input, and an output that would replace an input or be read as one."""
    several_files = output and writer_named(format or format_for(output)).write_files
    for name in paths:
        path = Path("/dev/stdin" if name == STANDARD_INPUT else name)
        if name != STANDARD_INPUT and not path.exists():
            raise LaminerError(f"There is no file {path}.{advice}")
        if output is None or not path.exists():
            continue
        written = [output]
        if several_files:
            written += [output / path.name, output.with_suffix(".txt") if output.suffix else output]
        if any(w.exists() and not w.is_char_device() and w.samefile(path) for w in written):
            raise LaminerError(f"{output} is both an input and the output. Choose another name.")
        if output.is_file() and output.resolve().is_relative_to(path.resolve()):
            raise LaminerError(f"{output} is in the input folder {path}. Write it elsewhere.")


def protect_inputs(
    output: Path | None, format: str | None, files: Iterable[Path], model: str | None
) -> None:
    """Refuse an output that would replace a file which an option names, or one of the model's."""
    if model is not None and (model_path(model) / MANIFEST).is_file():
        folder = ModelFolder.open(model_path(model))
        files = [*files, *map(folder.path_of, (MANIFEST, CARD, *folder.manifest.files))]
    check_files((str(path) for path in files if path.exists()), output, format)
