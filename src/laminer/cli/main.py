"""The `laminer` command: its subcommands, and how it ends."""

import gc
import logging
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from laminer import core
from laminer.errors import LaminerError

# Each is the function of that name in the module of that name.
COMMANDS = (
    "tag",
    "anonymize",
    "restore",
    "models",
    "annotate",
    "select",
    "train",
    "evaluate",
    "convert",
    "check",
    "compare",
    "audit",
    "explain",
    "distill",
    "pretrain",
    "serve",
)


def make_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_laminer)
    for name in commands:
        app.command(name)(getattr(import_module(f"laminer.cli.{name}"), name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("laminer", version("laminer"))
        print("back end:", core.description())
        raise typer.Exit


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


def _started_app() -> typer.Typer:
    """Starting takes longer than tagging a page, so it does only what the one command needs."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # they are sought in every package
    gc.disable()
    app = make_app([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)
    gc.freeze()  # modules are no garbage, now or at the exit
    gc.enable()
    return app


def main() -> None:
    logger = logging.getLogger("laminer")
    logger.addHandler(_StandardError())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        _started_app()(prog_name="laminer")
    except LaminerError as error:
        print(f"Error: {error}", file=sys.stderr)
        # If standard output is what failed, Python would fail again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
