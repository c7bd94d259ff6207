"""The rule for a text that several people annotated."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from laminer.documents import Source
from laminer.errors import LaminerError, PathLike
from laminer.formats.io.inputs import InputFile, suffix
from laminer.formats.offsets import Mention
from laminer.formats.options import ReadOptions
from laminer.formats.problems import NOT_ANNOTATED, Kind

DISAGREEMENT = Kind("annotators-disagree", "Settle it in the tool, or choose with --annotator.")


class Version(NamedTuple):
    annotator: str
    mentions: list[Mention]
    settled: bool = False  # marked as the ground truth


def choose(versions: Sequence[Version], source: Source, options: ReadOptions) -> Version | None:
    """One person's whole version, as a mixture could hold entities that nobody would accept.

    It is the one marked as ground truth, or else the one that differs least from the others, or
    else the last.
    """
    if options.annotator is not None:
        names = ", ".join(dict.fromkeys(version.annotator for version in versions))
        versions = [version for version in versions if version.annotator == options.annotator]
        if names and not versions:
            message = f"the text was annotated by {names}, and not by {options.annotator}"
            options.problems.add(NOT_ANNOTATED, source, message)
    versions = [version for version in versions if version.settled] or versions
    if len(versions) < 2:
        return versions[0] if versions else None
    spans = [{mention[:3] for mention in version.mentions} for version in versions]
    distances = [sum(len(own ^ other) for other in spans) for own in spans]
    chosen = versions[min(reversed(range(len(versions))), key=distances.__getitem__)]
    if any(distances):
        message = f"{len(versions)} annotations differ; that by {chosen.annotator} was taken"
        options.problems.add(DISAGREEMENT, source, message)
    return chosen


def group_member_files(paths: Sequence[PathLike], options: ReadOptions) -> Iterable[list[PathLike]]:
    """Each file alone, except that doccano's files for the members of one project are a group.

    They lie in one folder, and share ids and texts.
    """
    groups: list[list[PathLike]] = []
    owners: dict[tuple[Path, str], list[PathLike]] = {}
    for path in paths:
        may_be = len(paths) > 1 and suffix(path) == ".jsonl" and not options.for_tagging
        keys = [(Path(path).parent, key) for key in _first_texts(path, options)] if may_be else []
        if (group := next((owners[key] for key in keys if key in owners), None)) is None:
            groups.append(group := [])
        group.append(path)
        owners |= dict.fromkeys(keys, group)
    return groups


def _first_texts(path: PathLike, options: ReadOptions) -> list[str]:
    """The ids and texts of a file's first records, if doccano wrote them."""
    found = []
    with suppress(LaminerError, ValueError, LookupError, TypeError, RecursionError):
        for line in filter(str.strip, InputFile(path, options.encoding).head()):
            record = json.loads(line)
            spans = record["label" if "relations" not in record else "entities"]
            if isinstance(spans, list) and not any(isinstance(span, str) for span in spans):
                found.append(repr([record["id"], record.get("text") or record["data"]]))
    return found
