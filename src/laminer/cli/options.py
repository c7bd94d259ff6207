"""Options that several commands share."""

from enum import StrEnum
from typing import Annotated

from typer import Option


class Unit(StrEnum):
    file = "file"
    paragraph = "paragraph"
    line = "line"


Format = Annotated[
    str | None,
    Option(help="conll, jsonl or text. By default the file's name and content decide."),
]
Encoding = Annotated[str, Option(help="The encoding of the input.")]
Threads = Annotated[int | None, Option(min=1, help="Cores to tag with. By default all.")]
Device = Annotated[str, Option(help="cpu or cuda.")]
Documents = Annotated[
    Unit | None,
    Option(help="What one document is. Text files default to file, standard input to line."),
]
