"""What a caller can tell a reader beyond the format."""

from dataclasses import dataclass
from typing import Literal

DocumentUnit = Literal["file", "paragraph", "line"]


@dataclass(frozen=True)
class ReadOptions:
    documents: DocumentUnit | None = None  # what one document is, where the file does not say
    scheme: str | None = None  # the tag scheme to hold tags against, instead of the detected one
