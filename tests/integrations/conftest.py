import os
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import toy
import uvicorn

from laminer.integrations.server import _listen
from laminer.integrations.server.app import create_app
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
    def serve(tagger, token=None, **limits):
        app = create_app(tagger, Limits(**{"body_bytes": 200_000, "requests": 64} | limits), token)
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", ws="none"))
        with _listen("127.0.0.1", 0) as listener:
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
