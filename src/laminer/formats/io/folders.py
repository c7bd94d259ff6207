"""Which files of a folder are data."""

import os
import re
from itertools import takewhile
from pathlib import Path

from laminer.errors import PathLike, file_errors
from laminer.formats.io import inputs
from laminer.formats.problems import SKIPPED_FILE, Problems

_NOT_DATA = re.compile(
    r"\..*"
    # What annotation tools and data sets keep beside the data.
    r"|(annotation|visual|tools|kb_shortcuts)\.conf|dataset_info\.json|typesystem\.xml"
    # What operating systems and office programs leave in a folder.
    r"|(eh)?thumbs(_vista)?\.db|desktop\.ini|icon\r|~\$.*|.*:zone\.identifier"
    r"|__macosx|\$recycle\.bin|system volume information|@eadir",
    re.IGNORECASE | re.DOTALL,
)


def list_files(folder: PathLike, problems: Problems, without: Path | None = None) -> list[Path]:
    """All files at any depth in order of name, a brat pair by its text. The rest is counted."""
    found, waiting = [], [Path(folder)]
    with file_errors("read", folder):
        seen = {_identity(without)} if without and without.exists() else set()
        while waiting:  # os.walk would recurse, and folders can be deeper than Python's stack
            if (identity := _identity(parent := waiting.pop())) in seen:
                continue
            seen.add(identity)
            with os.scandir(parent) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            children = []
            for entry in entries:
                path = Path(entry.path)
                if _NOT_DATA.fullmatch(entry.name):
                    message = "a hidden, system or settings file is skipped"
                    problems.add(SKIPPED_FILE, entry.path, message)
                elif entry.is_dir():
                    children.append(path)
                elif not (inputs.suffix(path) == ".ann" and inputs.sibling(path, ".txt")):
                    found.append(path)
            waiting += reversed(children)
    return sorted(path for path in found if not without or path.resolve() != without.resolve())


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def make_folder(folder: Path) -> None:
    """With its parents, however many are missing."""
    with file_errors("write", folder):
        for path in reversed(list(takewhile(lambda p: not p.is_dir(), [folder, *folder.parents]))):
            path.mkdir(exist_ok=True)
