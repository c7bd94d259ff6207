"""Writing a model folder so that a failure never damages an existing one."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from laminer.errors import LaminerError, PathLike, file_errors
from laminer.store.manifest import MANIFEST

# Files that an old model may have and a new one lack
_OPTIONAL_FILES = re.compile(
    r"encoder(_int8)?\.(onnx|json)|lexicon\.json|names\.safetensors|earlier-\d+-.+"
)


def save_model(files: Mapping[str, bytes], folder: PathLike, *, overwrite: bool) -> None:
    target = Path(folder).resolve()
    check_replaceable(folder)
    with file_errors("write", folder):
        check_vacant(folder, overwrite, remedy="pass overwrite=True")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".unfinished", ".", target.parent) as scratch:
            write_folder(files, Path(scratch, "model"))
            move_into_place(Path(scratch, "model"), target, Path(scratch, "previous"))


def check_replaceable(folder: PathLike) -> None:
    if os.path.ismount(target := Path(folder).resolve()) or target == Path.cwd():
        raise LaminerError(
            f"A model is renamed into its place, and {folder} cannot be replaced. Name a "
            f"folder inside it, such as {Path(folder, 'model')}."
        )


def check_vacant(
    folder: PathLike, overwrite: bool, manifest: str = MANIFEST, remedy: str = "add --overwrite"
) -> None:
    """Only a model may be overwritten, which is known by its `manifest`."""
    target = Path(folder)
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    marker = target / manifest
    if not (marker.is_file() and b"laminer_version" in marker.read_bytes()):
        raise LaminerError(f"{folder} exists and is not a model. Choose a new folder.")
    if not overwrite:
        raise LaminerError(f"{folder} already holds a model. Choose another folder, or {remedy}.")


def write_folder(files: Mapping[str, bytes], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, content in files.items():
        with (folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def move_into_place(staged: Path, target: Path, previous: Path) -> None:
    """An old model waits in `previous` meanwhile. Files that a user added to it move over."""
    if target.exists():
        shutil.rmtree(previous, ignore_errors=True)
        target.rename(previous)
    try:
        staged.rename(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
    if previous.exists():
        for path in previous.iterdir():
            if not (_OPTIONAL_FILES.fullmatch(path.name) or (target / path.name).exists()):
                path.rename(target / path.name)
        shutil.rmtree(previous)
