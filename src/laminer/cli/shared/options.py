"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from laminer.formats.registry import WRITABLE

Command = Callable[..., None]
Model = Annotated[
    str, Option(help="A name from `laminer models`, a folder, or org/name on the hub.")
]
Revision = Annotated[str | None, Option(help="The model's branch, tag or commit on the hub.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Threads = Annotated[int | None, Option(min=1, help="Cores to tag with. By default up to 8.")]
Device = Annotated[str, Option(help="cpu or cuda.")]
To = Annotated[
    str | None,
    Option(help=f"{', '.join(WRITABLE)}. By default the output's name decides, or else jsonl."),
]
SchemeToWrite = Annotated[
    str, Option(help="Tags for --to conll: IO, IOB1, IOB2, BIOES, BILOU or BMES.")
]


def with_flags(name: str, *groups: Callable[..., dict[str, Any]]) -> Callable[[Command], Command]:
    """Show Typer the groups' parameters in place of the command's parameter `name`."""
    flags = {group: inspect.signature(group).parameters for group in groups}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            values: dict[str, Any] = {}
            for group, names in flags.items():
                values |= group(**{flag: given.pop(flag) for flag in names})
            command(**given, **{name: values})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        own += [parameter for group in flags.values() for parameter in group.values()]
        return with_parameters(run, own)

    return decorate


def with_parameters(function: Any, parameters: list[inspect.Parameter]) -> Any:
    function.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    return function
