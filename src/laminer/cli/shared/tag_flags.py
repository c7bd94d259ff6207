"""The fields of `TagOptions` as flags, for `tag` and `serve`."""

from collections.abc import Iterable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from laminer.cli.shared.options import with_flags, with_parameters
from laminer.formats.patterns import read_patterns
from laminer.formats.phrases import labels_by_phrase, read_phrases
from laminer.tagging.options import RULE_OPTIONS, TagOptions
from laminer.tagging.recognizers.patterns import compile_pattern

TagFlags = dict[str, Any]  # the fields of `TagOptions`, with files in place of rules
_PANEL = "Entities"


def _plain_flags(
    labels: Annotated[
        str | None, Option(help="Keep only these labels: A,B", rich_help_panel=_PANEL)
    ] = None,
    min_score: Annotated[
        float,
        Option(
            min=0,
            max=1,
            help="Give all spans of this probability. Under 0.5, they may overlap.",
            rich_help_panel=_PANEL,
        ),
    ] = 0,
    all_mentions: Annotated[
        bool,
        Option(
            "--all-mentions",
            help="Mark every other occurrence of a found name.",
            rich_help_panel=_PANEL,
        ),
    ] = False,
) -> TagFlags:
    wanted = [label.strip() for label in labels.split(",")] if labels else None
    return {"labels": wanted, "min_score": min_score, "all_mentions": all_mentions}


def _rule_flag(name: str) -> Parameter:
    flag = Option(help=f"{RULE_OPTIONS[name]['help']}; may be repeated.", rich_help_panel=_PANEL)
    kind = Annotated[list[Path] | None, flag]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


_rule_flags = with_parameters(lambda **files: files, list(map(_rule_flag, RULE_OPTIONS)))
takes_tag_options = with_flags("flags", _plain_flags, _rule_flags)


def rule_files(flags: TagFlags) -> list[Path]:
    return [path for name in RULE_OPTIONS for path in flags[name] or ()]


def read_tag_options(flags: TagFlags, encoding: str = "utf-8") -> TagOptions:
    rules = {name: read_rules(name, flags.get(name) or (), encoding) for name in RULE_OPTIONS}
    return TagOptions().updated(flags | rules)


def read_rules(name: str, paths: Iterable[Path], encoding: str) -> dict[str, str]:
    if name == "patterns":
        return labels_by_phrase(read_patterns(paths, encoding, compile_pattern))
    return labels_by_phrase(read_phrases(paths, encoding))
