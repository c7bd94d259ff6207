"""What a file format tells Laminer about itself."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from laminer.documents import Document
from laminer.formats.io.inputs import InputFile
from laminer.formats.options import ReadOptions, WriteOptions

NamedTexts = Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Format:
    """A format that can be read, written or both. `registry.FORMATS` lists them all."""

    name: str  # what --format and --to call it
    read: Callable[[InputFile, ReadOptions], Iterable[Document]] | None = None
    suffixes: tuple[str, ...] = ()  # a file with one of these has this format, whatever it holds
    detect: Callable[[InputFile, ReadOptions], bool] | None = None  # for others, by `file.head()`
    write: Callable[[Iterable[Document], WriteOptions], Iterator[str]] | None = None  # in pieces
    # For a format of several files. It also takes the stem that the user chose, if any.
    write_files: Callable[[Iterable[Document], WriteOptions, str | None], NamedTexts] | None = None
    output_suffixes: tuple[str, ...] = ()  # that choose it for an output; by default `suffixes`
    lacks: tuple[str, ...] = ()  # the parts of a document that writing loses, of `losses.PARTS`
    opening: str = ""  # of a written file, and not of standard output
    claims: Callable[[InputFile], bool] | None = None  # a file that is its own despite its suffix
    aliases: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "output_suffixes", self.output_suffixes or self.suffixes)
