import os
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import toy

from laminer import TagOptions
from laminer.integrations.server import prepare
from laminer.integrations.server.requests import Limits


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="session")
def serving():
    """Serves a tagger from a thread, and gives the address."""

    @contextmanager
    def serve(tagger, token=None, options=None, **limits):
        limits = Limits(**{"body_bytes": 200_000, "requests": 64} | limits)
        server, listener = prepare(tagger, "127.0.0.1", 0, limits, token, options or TagOptions())
        with listener:
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join(60)

    return serve


@pytest.fixture(scope="session")
def url(serving, english):
    with serving(english) as url:
        yield url


@pytest.fixture
def serve_command():
    """`laminer serve` with the token "secret": its process and its address."""
    with subprocess.Popen(
        toy.command("serve", "--port", 0, "--threads", 1),
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"LAMINER_TOKEN": "secret\n"},
    ) as process:
        try:
            yield process, process.stderr.readline().split()[-1]
        finally:
            process.kill()
