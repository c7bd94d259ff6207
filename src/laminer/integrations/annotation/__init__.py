"""The page behind `laminer annotate`, and how its server starts and stops."""

import gc
import logging
import shlex
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import uvicorn

from laminer.documents import Document
from laminer.errors import needs_extra
from laminer.integrations.annotation.app import create_app
from laminer.integrations.annotation.decisions import Decisions
from laminer.integrations.annotation.project import Project
from laminer.integrations.annotation.retraining import Retraining
from laminer.integrations.annotation.suggestions import Sources
from laminer.integrations.server import listen
from laminer.tagging.options import TagOptions

logger = logging.getLogger("laminer")

HOST = "127.0.0.1"


def serve(
    pool: list[Document],
    output: Path,
    labels: Sequence[str],
    model: str | None,
    rules: TagOptions,
    port: int,
) -> None:
    """Serve the page until SIGTERM or Ctrl-C."""
    with (
        listen(HOST, port, "--port") as listener,
        opened(pool, output, labels, model, rules) as project,
    ):
        port = listener.getsockname()[1]
        app = create_app(project, port)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
        # uvicorn raises the signal again once it has stopped, which would look like a failure.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, server.handle_exit)
        gc.freeze()  # a full collection over a large pool would hold up the next text
        sys.setswitchinterval(0.001)
        logger.info(f"Open http://{HOST}:{port} to label {len(pool):,} texts. Ctrl-C stops.")
        server.run([listener])
    if count := len(project.decisions.labelled):
        command = f"laminer train {shlex.quote(str(output))} -o MODEL"
        logger.info(f"{output} has {count:,} labelled text(s). To make a model: {command}")


@contextmanager
def opened(
    pool: list[Document], output: Path, labels: Sequence[str], model: str | None, rules: TagOptions
) -> Iterator[Project]:
    """A project whose model is retrained in the background."""
    with needs_extra("annotate"):
        if find_spec("torch") is None:  # only the process that trains imports it
            raise ModuleNotFoundError(name="torch")
    sources = Sources(model, rules)
    with Decisions.opened(output) as decisions:
        project = Project(pool, decisions, labels, sources)
        with Retraining(project):
            yield project
