"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from laminer.errors import LaminerError
from laminer.formats.options import DocumentUnit
from laminer.formats.readers import FORMATS
from laminer.formats.writers import WRITERS

_READING, _LABELS = "Reading", "Labels"


class Unit(StrEnum):
    file = "file"
    paragraph = "paragraph"
    line = "line"


def unit(documents: Unit | None) -> DocumentUnit | None:
    return documents.value if documents else None


def _reading(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel=_READING)


def _labels(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=f"{help}; may be repeated.", rich_help_panel=_LABELS)


Model = Annotated[str, Option(help="A model folder, org/name on the hub, or the bundled english.")]
Revision = Annotated[str | None, Option(help="The model's branch, tag or commit on the hub.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Threads = Annotated[int | None, Option(min=1, help="Cores to tag with. By default up to 8.")]
Device = Annotated[str, Option(help="cpu or cuda.")]
To = Annotated[
    str | None,
    Option(help=f"{', '.join(WRITERS)}. By default the output's name decides, or else jsonl."),
]
SchemeToWrite = Annotated[
    str, Option(help="Tags for --to conll: IO, IOB1, IOB2, BIOES, BILOU or BMES.")
]

Format = Annotated[
    str | None, _reading(f"{', '.join(FORMATS)}. By default the name and content decide.")
]
Encoding = Annotated[str, _reading("The encoding of the input.")]
Documents = Annotated[
    Unit | None,
    _reading("What one document is. Text files default to file, standard input to line."),
]
Column = Annotated[str | None, _reading("The column or key that holds the text or the tokens.")]
Layer = Annotated[str | None, _reading("The column, key or layer that holds the entities.")]
TagNames = Annotated[str | None, _reading("What integer tags stand for: O,B-PER,I-PER")]
Annotator = Annotated[str | None, _reading("Take only this annotator's work.")]
SkipEmpty = Annotated[
    bool, _reading("Take texts without entities as not annotated.", "--skip-empty")
]
Rename = Annotated[list[str] | None, _labels("OLD,OLD=NEW", "Rename labels, or with * the rest")]
Drop = Annotated[list[str] | None, _labels("A,B", "Leave out the entities of these labels")]
Annotates = Annotated[
    list[str] | None, _labels("PATH=A,B", "The only labels that a file or folder annotates")
]


def reading(
    documents: Unit | None,
    column: str | None,
    layer: str | None,
    tag_names: str | None,
    annotator: str | None,
    skip_empty: bool,
    rename: Sequence[str] | None,
    drop: Sequence[str] | None,
    annotates: Sequence[str] | None,
) -> dict[str, Any]:
    """The flags as keyword arguments for `ReadOptions` and `train`."""
    renamed, declared = dict[str, str](), dict[str | None, list[str]]()
    for assignment in rename or ():
        old, _, new = assignment.partition("=")
        if not (_listed(old) and new.strip()) or "=" in new:
            raise LaminerError(
                f"--rename {assignment}: write OLD=NEW, and repeat the option for another new name."
            )
        renamed |= dict.fromkeys(_listed(old), new.strip())
    for assignment in annotates or ():
        path, _, labels = assignment.rpartition("=")
        declared.setdefault(path or None, []).extend(_listed(labels))
    return {
        "documents": unit(documents),
        "column": column,
        "layer": layer,
        "tag_names": _listed(tag_names) if tag_names else None,
        "annotator": annotator,
        "skip_empty": skip_empty,
        "rename": renamed,
        "drop": [label for labels in drop or () for label in _listed(labels)],
        "annotates": declared or None,
    }


def _listed(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
