"""What `anonymize` and `restore` share: their inputs, and where each result goes."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from laminer.errors import LaminerError, file_errors
from laminer.formats.io.folders import list_files, make_folder
from laminer.formats.io.inputs import STANDARD_INPUT, suffix
from laminer.formats.problems import Problems
from laminer.privacy.files import FORMATS, Format, TextFile, write_bytes

logger = logging.getLogger(__name__)

Paths = Annotated[list[str] | None, Argument(help="Files or folders. By default standard input.")]
Text = Annotated[list[str] | None, Option(help="A text in place of files; may be repeated.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A file, or a folder that mirrors the input.")
]
Columns = Annotated[
    list[str] | None,
    Option(help="The only column or JSON key to change; may be repeated. By default all."),
]
FileFormat = Annotated[Format | None, Option(help="By default the file's name decides.")]
Encoding = Annotated[str, Option(help="Of the input, and so of the output.")]


class Run:
    """All mistakes in the paths are refused here, before anything is written."""

    def __init__(
        self,
        paths: Sequence[str] | None,
        texts: Sequence[str] | None,
        output: Path | None,
        secrets: Iterable[Path | None],
        others: Iterable[Path | None] = (),
    ) -> None:
        """`secrets` are files that hold personal data, and `others` further inputs."""
        if paths and texts:
            raise LaminerError("Give either files or --text, not both.")
        self._texts, self._output = texts, output
        paths = paths or ([] if texts else [STANDARD_INPUT])
        for path in paths:
            if path != STANDARD_INPUT and not Path(path).exists():
                raise LaminerError(f"There is no file {path}. To give a text itself, use --text.")
        self._is_many = len(paths) > 1 or any(Path(path).is_dir() for path in paths)
        if self._is_many and (output is None or output.is_file() or suffix(output) in FORMATS):
            raise LaminerError("Several files come back as a folder. Name one with -o.")
        private = [path for path in secrets if path]
        self._targets = self._planned(paths, {path.resolve() for path in private})
        self._check_writes(private, [path for path in others if path])

    def _planned(self, paths: Sequence[str], private: set[Path]) -> dict[str, Path | None]:
        output = self._output
        if output is None or not (self._is_many or output.is_dir()):
            return dict.fromkeys(paths, output)
        if self._texts or STANDARD_INPUT in paths:
            raise LaminerError(f"{output} would be a folder, and a text has no name. Name a file.")
        targets: dict[str, Path | None] = {}
        for path in map(Path, paths):
            if not path.is_dir():
                targets[str(path)] = output / path.name
                continue
            if output.resolve().is_relative_to(path.resolve()):
                raise LaminerError(f"{output} is in the input folder {path}. Write it elsewhere.")
            base = output / path.resolve().name if len(paths) > 1 else output
            files = (file for file in list_files(path, Problems()) if file.resolve() not in private)
            targets |= {str(file): base / file.relative_to(path) for file in files}
        if not targets:
            raise LaminerError(f"There are no files in {paths[0]}.")
        return targets

    def _check_writes(self, private: list[Path], others: list[Path]) -> None:
        taken = {path.resolve() for path in (*map(Path, self._targets), *others)}
        outputs = self._targets.values() if self._targets else [self._output]
        for path in (*private, *filter(None, outputs)):
            if path.resolve() in taken and not path.is_char_device():
                raise LaminerError(f"{path} is named for two purposes. Choose another name.")
            taken.add(path.resolve())
        for path in private if self._is_many else ():
            if self._output and path.resolve().is_relative_to(self._output.resolve()):
                raise LaminerError(f"{path} holds personal data. Keep it out of {self._output}.")

    def each(
        self,
        convert: Callable[[TextFile], str],
        format: Format | None,
        encoding: str,
        has_columns: bool,
    ) -> int:
        """Write each input as `convert` changes it. The result is how many were left out."""
        if self._texts:
            files = [TextFile("--text", text, format or "text") for text in self._texts]
            _check_shape(files[0], self._output, has_columns)
            _write(b"".join(file.encoded(convert(file) + "\n") for file in files), self._output)
        n_failed = 0
        for path, target in self._targets.items():
            try:
                file = TextFile.read(path, format, encoding, has_columns)
                if not self._is_many:
                    _check_shape(file, target, has_columns)
                data = file.encoded(convert(file))
            except LaminerError as error:
                if not self._is_many:
                    raise
                logger.warning(f"{error} The file is left out.")
                n_failed += 1
                continue
            if self._is_many and target:
                make_folder(target.parent)
            _write(data, target)
        return n_failed


def report_failures(n_failed: int) -> None:
    if n_failed:
        files = "1 file was" if n_failed == 1 else f"{n_failed:,} files were"
        raise LaminerError(f"{files} left out, for the reasons above. The others are written.")


def _check_shape(file: TextFile, target: Path | None, has_columns: bool) -> None:
    if has_columns and file.format == "text":
        raise LaminerError(
            f"{file.name} is read as plain text, which has no columns. Add --format."
        )
    if target and FORMATS.get(suffix(target), file.format) != file.format:
        raise LaminerError(
            f"{file.name} is read as {file.format} and keeps that format, so it cannot become "
            f"{target}. Choose another name, or add --format."
        )


def _write(data: bytes, target: Path | None) -> None:
    if target is not None:
        write_bytes(data, target)
        return
    with file_errors("write", "standard output"):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
