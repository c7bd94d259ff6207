"""The flags that say how to read input, for every command that has any."""

from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from laminer.cli.shared.options import with_flags
from laminer.errors import LaminerError
from laminer.formats.registry import READABLE

# Keyword arguments for `ReadOptions`, and for the public functions that read files.
Reading = dict[str, Any]
Unit = StrEnum("Unit", ["file", "paragraph", "line"])


def _flag(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Reading")


def _labels(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=f"{help}; may be repeated.", rich_help_panel="Labels")


def _text_flags(
    documents: Annotated[
        Unit | None,
        _flag("What one document is. Text files default to file, standard input to line."),
    ] = None,
    format: Annotated[
        str | None, _flag(f"{', '.join(READABLE)}. By default the name and content decide.")
    ] = None,
    encoding: Annotated[str, _flag("The encoding of the input.")] = "utf-8",
    column: Annotated[str | None, _flag("The column or key with the text or the tokens.")] = None,
) -> Reading:
    unit = documents.value if documents else None
    return {"documents": unit, "format": format, "encoding": encoding, "column": column}


def _annotation_flags(
    layer: Annotated[str | None, _flag("The column, key or layer with the entities.")] = None,
    tag_names: Annotated[str | None, _flag("What integer tags stand for: O,B-PER,I-PER")] = None,
    annotator: Annotated[str | None, _flag("Take only this annotator's work.")] = None,
    skip_empty: Annotated[
        bool, _flag("Take texts without entities as not annotated.", "--skip-empty")
    ] = False,
    rename: Annotated[
        list[str] | None, _labels("OLD,OLD=NEW", "Rename labels, or with * the rest")
    ] = None,
    drop: Annotated[list[str] | None, _labels("A,B", "Leave out these labels' entities")] = None,
    annotates: Annotated[
        list[str] | None, _labels("PATH=A,B", "The only labels that a file or folder annotates")
    ] = None,
) -> Reading:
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


reads_text = with_flags("reading", _text_flags)
reads_annotations = with_flags("reading", _text_flags, _annotation_flags)
