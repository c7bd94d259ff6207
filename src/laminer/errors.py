"""The one exception for a user's mistake, and the ways to word it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

PathLike = str | os.PathLike[str]

_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class LaminerError(Exception):
    """Raised for any mistake in the input. The message says where it is and how to fix it."""


def printable(text: str) -> str:
    """A user's text with plain line breaks, and without control codes and lone surrogates."""
    return _UNPRINTABLE.sub("\ufffd", _LINE_BREAK.sub("\n", text))


def shorten(text: str, limit: int = 40) -> str:
    """Quote a user's text for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Report a failure of the file system as "Cannot <action> <path>: <cause>"."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LaminerError(f"Cannot {action} {path}: {error.strerror or error}.") from error


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional library into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise LaminerError(
            f"This needs Laminer's `{extra}` extra ({error.name} is not installed). "
            f'In a clone of Laminer, run: pip install ".[{extra}]"'
        ) from error
