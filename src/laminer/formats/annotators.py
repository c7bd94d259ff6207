"""The rule for a text that several people annotated."""

from collections.abc import Sequence
from typing import NamedTuple

from laminer.documents import Source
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
