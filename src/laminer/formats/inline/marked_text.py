"""A text that is gathered piece by piece between marks, and then cut into documents."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from laminer.documents import Document, Entity, Source
from laminer.errors import LaminerError
from laminer.formats.offsets import Mention
from laminer.formats.options import DocumentUnit, ReadOptions
from laminer.formats.problems import UNUSABLE

_BREAKS = {"line": re.compile(r"\n"), "paragraph": re.compile(r"\n[^\S\n]*+\n")}


class MarkedText:
    def __init__(self, name: str) -> None:
        self.name = name
        self.unit: DocumentUnit | None = None  # where the format has one
        self.mentions: list[Mention] = []
        self._pieces: list[str] = []
        self._starts: list[int] = []  # of each piece, in the text and as a line of the file
        self._lines: list[int] = []
        self._length, self._line = 0, 1
        self._open: list[tuple[str, Mention]] = []
        self._cuts: list[int] = []

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def add(self, text: str, as_written: str | None = None) -> None:
        self._pieces.append(text)
        self._starts.append(self._length)
        self._lines.append(self._line)
        self._length += len(text)
        self.skip(as_written or text)

    def skip(self, text: str) -> None:
        self._line += text.count("\n")

    def cut(self) -> None:
        """The file says that a document starts or ends here."""
        self._cuts.append(self._length)

    def open(self, mark: str, label: str) -> None:
        self._open.append((mark, Mention(self._length, self._length, label, line=self._line)))

    def close(self, mark: str) -> None:
        if not self._open or self._open[-1][0] != mark:
            self._refuse_open()
            raise LaminerError(
                f"{self.name}, line {self._line}: an entity ends here that never began. Add its "
                "opening mark."
            )
        self.mentions.append(self._open.pop()[1]._replace(end=self._length))

    def _refuse_open(self) -> None:
        for _, mention in self._open[-1:]:
            raise LaminerError(
                f"{self.name}, line {mention.line}: the entity {mention.label} that begins here is "
                "not closed. Add its closing mark."
            )

    def documents(self, options: ReadOptions) -> Iterator[Document]:
        self._refuse_open()
        text = "".join(self._pieces)
        mentions = sorted(self._trimmed(text, options), reverse=True)
        line_ends = [match.start() for match in _BREAKS["line"].finditer(text)]
        for start, end in self._parts(text, mentions[::-1], options):
            entities = []
            while mentions and mentions[-1].start < end:
                m = mentions.pop()
                entities.append(Entity(m.start - start, m.end - start, m.label, line=m.line))
            piece = bisect_right(self._starts, start) - 1
            passed = (bisect_right(line_ends, o - 1) for o in (start, self._starts[piece]))
            source = Source(self.name, self._lines[piece] + next(passed) - next(passed))
            yield Document(
                text[start:end], tuple(entities), id=f"{self.name}:{source.line}", source=source
            )

    def _trimmed(self, text: str, options: ReadOptions) -> Iterator[Mention]:
        """Marks often have a space on their inner side."""
        for mention in self.mentions:
            inside = text[mention.start : mention.end]
            start = mention.end - len(inside.lstrip())
            if inside.strip():
                yield mention._replace(start=start, end=start + len(inside.strip()))
            else:
                at = Source(self.name, mention.line or 1)
                options.problems.add(UNUSABLE, at, "a span has no label or no width")

    def _parts(
        self, text: str, mentions: list[Mention], options: ReadOptions
    ) -> Iterator[tuple[int, int]]:
        """The file's own documents, or else paragraphs if it has some, or else lines."""
        unit, cuts = options.documents or self.unit, self._cuts
        if not (unit or cuts):
            unit = "paragraph" if _BREAKS["paragraph"].search(text.strip()) else "line"
        if unit:
            cuts = [] if unit == "file" else [m.start() for m in _BREAKS[unit].finditer(text)]
        starts = [mention.start for mention in mentions]
        reach = [0, *accumulate((mention.end for mention in mentions), max)]
        start = 0
        for end in [*cuts, len(text)]:
            if reach[bisect_right(starts, end - 1)] <= end:  # no cut goes through an entity
                part = text[start:end]
                if part.strip():
                    yield end - len(part.lstrip()), start + len(part.rstrip())
                start = end
