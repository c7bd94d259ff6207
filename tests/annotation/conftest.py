import re
import subprocess
import sys
from contextlib import ExitStack

import pytest

from laminer import Document, TagOptions
from laminer.integrations.annotation.decisions import Decisions
from laminer.integrations.annotation.project import Project
from laminer.integrations.annotation.suggestions import Sources

POOL = [Document(f"Karl flew to Oslo on day {n}.", id=n, annotated=False) for n in range(50)]


@pytest.fixture
def output(tmp_path):
    return tmp_path / "labelled.jsonl"


@pytest.fixture
def project_of(output):
    """A project that nothing retrains. Each call is a restart."""
    with ExitStack() as stack:

        def start(pool=POOL, labels=("PER", "LOC"), model=None, phrases=None):
            stack.close()
            decisions = stack.enter_context(Decisions.opened(output))
            return Project(pool, decisions, labels, Sources(model, TagOptions(phrases=phrases)))

        yield start


@pytest.fixture
def annotate(output):
    """Starts the command, and gives its process and its address."""
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "laminer", "annotate", "--port=0", "-o", output]
            server = subprocess.Popen([*command, *arguments], stderr=subprocess.PIPE, text=True)
            stack.enter_context(server)
            stack.callback(server.kill)
            said = ""
            for line in server.stderr:
                if address := re.search(r"http://127\.0\.0\.1:\d+", said := said + line):
                    return server, address[0]
            raise AssertionError(said)

        yield start
