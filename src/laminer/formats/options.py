"""What a caller can tell a reader or a writer beyond the format."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from laminer.errors import LaminerError
from laminer.formats.problems import Problems

DocumentUnit = Literal["file", "paragraph", "line"]
# The labels that all files annotate, or those of each file or folder; the key None stands for all
Declared = Collection[str] | Mapping[Any, Collection[str]]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None  # by default the file's name and content decide
    encoding: str = "utf-8"
    documents: DocumentUnit | None = None  # what one document is, where the file does not say
    scheme: str | None = None  # the tag scheme to hold tags against, instead of the detected one
    column: str | None = None  # the column or key with the text or the tokens
    layer: str | None = None  # the column, key or layer with the entities
    tag_names: Sequence[str] | None = None  # what integer tags stand for
    annotator: str | int | None = None  # whose annotations to take
    skip_empty: bool = False  # a text without entities counts as not annotated
    rename: Mapping[str, str] | None = None  # "*" stands for every other label
    drop: Collection[str] = ()
    annotates: Declared | None = None
    for_tagging: bool = False  # annotations will be replaced, so records need not wait for others
    predicted: bool = False  # of a gold and a predicted column, the second is wanted
    problems: Problems = field(default_factory=Problems, compare=False)

    def __post_init__(self) -> None:
        if self.documents not in (None, *get_args(DocumentUnit)):
            raise LaminerError(f"documents={self.documents!r}: choose file, paragraph or line.")
        if self.annotator is not None:
            object.__setattr__(self, "annotator", str(self.annotator))


@dataclass(frozen=True)
class WriteOptions:
    scheme: str = "IOB2"
    losses: Counter[str] = field(default_factory=Counter)  # what the format could not hold
