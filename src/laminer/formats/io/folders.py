"""Which files of a folder are data."""

import os
from pathlib import Path

from laminer.errors import PathLike, file_errors
from laminer.formats.io import inputs
from laminer.formats.problems import SKIPPED_FILE, Problems

_SETTINGS = (
    "annotation.conf",
    "visual.conf",
    "tools.conf",
    "kb_shortcuts.conf",
    "dataset_info.json",
)


def list_files(folder: PathLike, problems: Problems, without: Path | None = None) -> list[Path]:
    """All files at any depth in order of name, a brat pair by its text. The rest is counted."""

    def fail(error: OSError) -> None:
        raise error

    found, seen = [], {without.resolve()} if without else set()
    with file_errors("read", folder):
        for parent, children, names in os.walk(folder, onerror=fail, followlinks=True):
            if (real := Path(parent).resolve()) in seen:
                children.clear()
                continue
            seen.add(real)
            children.sort()
            for name in sorted(children + names):
                path = Path(parent, name)
                if name.startswith(".") or name in _SETTINGS:
                    problems.add(SKIPPED_FILE, str(path), "a hidden or settings file is skipped")
                elif not path.is_dir() and not (
                    inputs.suffix(path) == ".ann" and inputs.sibling(path, ".txt")
                ):
                    found.append(path)
            children[:] = [child for child in children if not child.startswith(".")]
    return sorted(path for path in found if not without or path.resolve() != without.resolve())
