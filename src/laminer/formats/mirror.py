"""A folder of results with a file for each input, so that a long run can be stopped and resumed."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from laminer.documents import Document
from laminer.errors import LaminerError, file_errors
from laminer.formats import writing
from laminer.formats.format import Format
from laminer.formats.io import folders, inputs
from laminer.formats.io.outputs import refuse_read_only
from laminer.formats.options import WriteOptions
from laminer.formats.problems import Problems
from laminer.formats.registry import writer_named

logger = logging.getLogger(__name__)


def is_wanted(paths: Sequence[str], output: Path) -> bool:
    """Whether the output is a folder, or is new, without a suffix, and made from a folder."""
    if not paths or inputs.STANDARD_INPUT in paths:
        return False
    if output.exists():
        return output.is_dir()
    return not output.suffix and any(Path(path).is_dir() for path in paths)


def write(
    paths: Sequence[str],
    output: Path,
    results_of: Callable[[str], Iterable[Document]],
    *,
    format: str | None,
    scheme: str,
    overwrite: bool,
) -> None:
    """Each file is written whole or not at all. One that fails is named, and the rest go on."""
    format = format or "jsonl"
    options, written, skipped, failed = WriteOptions(scheme), 0, 0, []
    targets = _targets(paths, output, writer_named(format))
    refuse_read_only(output)
    folders.make_folder(output)
    for target, source in targets.items():
        try:
            with file_errors("read", source):
                changed = source.stat().st_mtime_ns
            with file_errors("write", target):
                done = target.exists() and target.stat().st_mtime_ns >= changed
            if done and not overwrite:
                skipped += 1
                continue
            folders.make_folder(target.parent)
            results = results_of(str(source))
            writing.write_counting(results, target, format, options, keep_partial=False)
            written += 1
        except LaminerError as error:
            logger.warning(str(error))
            failed.append(str(source))
    writing.announce_losses(format, options)
    again = f"; {skipped:,} were there already (--overwrite does them again)" if skipped else ""
    logger.info(f"{written:,} file(s) written to {output}{again}.")
    if failed:
        raise LaminerError(
            f"{len(failed):,} file(s) failed, as said above: {', '.join(failed[:5])}"
            f"{', ...' * (len(failed) > 5)}. Mend or remove them, and run the command again."
        )


def _targets(paths: Sequence[str], output: Path, writer: Format) -> dict[Path, Path]:
    """A result is named as its input with the format's suffix added, so that no two collide."""
    targets: dict[Path, Path] = {}
    suffix, sources = (*writer.output_suffixes, f".{writer.name}")[0], list(_sources(paths, output))
    taken = {source.resolve() for source, _ in sources}
    for source, relative in sources:
        name = relative.name.removesuffix(".gz").removesuffix(suffix)
        name = name.removesuffix(".txt") if writer.write_files else name
        target = output / relative.with_name(name + suffix)
        if target in targets:
            raise LaminerError(
                f"{targets[target]} and {source} would both be {target}. Rename one."
            )
        beside = target.with_suffix(".txt") if writer.write_files else target
        if {target.resolve(), beside.resolve()} & taken:
            raise LaminerError(f"{beside} is both an input and an output. Choose another folder.")
        targets[target] = source
    return targets


def _sources(paths: Sequence[str], output: Path) -> Iterator[tuple[Path, Path]]:
    problems = Problems()
    for path in map(Path, paths):
        if not path.is_dir():
            yield path, Path(path.name)
            continue
        if path.resolve() == output.resolve():
            raise LaminerError(f"{output} is both an input and the output. Choose another folder.")
        prefix = Path(path.resolve().name if len(paths) > 1 else "")
        for source in folders.list_files(path, problems, without=output):
            yield source, prefix / source.relative_to(path)
    problems.announce()
