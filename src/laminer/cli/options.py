"""Options that several commands share."""

from typing import Annotated

from typer import Option

from laminer.formats.registry import WRITABLE

Model = Annotated[str, Option(help="A model folder, org/name on the hub, or the bundled english.")]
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
