"""What a file format tells Laminer about itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from laminer.documents import Document
from laminer.formats.io.inputs import InputFile
from laminer.formats.losses import PARTS
from laminer.formats.options import ReadOptions, WriteOptions

NamedTexts = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Format:
    """A format that can be read, written or both. `registry.FORMATS` lists them all."""

    # What --format and --to call it.
    name: str
    # Turns one file into documents. A format that is only written has none.
    read: Callable[[InputFile, ReadOptions], Iterable[Document]] | None = None
    # A file whose name ends in one of these, such as ".csv", is read in this format.
    suffixes: tuple[str, ...] = ()
    # Says whether a file is in this format, and is asked only if no format lists the file's suffix.
    # It must look at `file.head()` alone, so that the whole file is left for the reader.
    detect: Callable[[InputFile, ReadOptions], bool] | None = None
    # Yields the content of one output file, piece by piece.
    write: Callable[[Iterable[Document], WriteOptions], Iterator[str]] | None = None
    # Replaces `write` in a format of several files, and yields each file's name and content. Its
    # last argument is the name that the user chose for them, without a suffix, or else None.
    write_files: Callable[[Iterable[Document], WriteOptions, str | None], NamedTexts] | None = None
    # An output whose name ends in one of these is written in this format. By default, `suffixes`.
    output_suffixes: tuple[str, ...] = ()
    # What the format cannot store, such as "scores", so that the user is told what writing loses.
    # Each must be a key of `losses.PARTS`.
    lacks: tuple[str, ...] = ()
    # Written at the start of a file but not to standard output, as a byte-order mark is.
    opening: str = ""
    # Says whether a file is in this format although another format lists its suffix.
    claims: Callable[[InputFile], bool] | None = None
    # Further names that --format and --to accept.
    aliases: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if unknown := [part for part in self.lacks if part not in PARTS]:
            raise ValueError(
                f"The format {self.name!r} cannot lack {unknown[0]!r}. `lacks` is a tuple of some "
                f"of these: {', '.join(map(repr, PARTS))}."
            )
        object.__setattr__(self, "output_suffixes", self.output_suffixes or self.suffixes)
