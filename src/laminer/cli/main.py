"""The `laminer` command: its subcommands, and how it ends."""

import logging
import os
import sys
from typing import Annotated

import typer

from laminer.cli.audit import audit
from laminer.cli.check import check
from laminer.cli.compare import compare
from laminer.cli.convert import convert
from laminer.cli.distill import distill
from laminer.cli.evaluate import evaluate
from laminer.cli.explain import explain
from laminer.cli.pretrain import pretrain
from laminer.cli.serve import serve
from laminer.cli.tag import tag
from laminer.cli.train import train
from laminer.errors import LaminerError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    tag,
    train,
    evaluate,
    convert,
    check,
    compare,
    audit,
    explain,
    distill,
    pretrain,
    serve,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("laminer", version("laminer"))
        raise typer.Exit


@app.callback()
def _laminer(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Named entity recognition: tag text, train on your own annotations, score the result."""


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main() -> None:
    logger = logging.getLogger("laminer")
    logger.addHandler(_StandardError())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        app(prog_name="laminer")
    except LaminerError as error:
        print(f"Error: {error}", file=sys.stderr)
        # If standard output is what failed, Python would fail again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
