"""Runs the code blocks of a page of the manual, in order and as they are written.

A `sh` or `python` block is run. One with a title is saved as the file of that name, and a `diff`
block adds its + lines to that file. A `text` block after a block that ran is what it must print.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).parent.parent
_BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
# Installing is the matter of test_install.py, and these tests are themselves run by scripts/check.
_SETTING_UP = re.compile(
    r"^(python3 -m venv .*? && (?=laminer)|(pip install|scripts/check)\b.*)", re.M
)


def blocks(page):
    return _BLOCK.findall(page.read_text("utf-8"))


def run_page(page, folder, environment):
    """Everything that the page's blocks printed."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": os.environ | environment | {"PATH": path}, "text": True}
    port, printed = _free_port(), [""]
    with ExitStack() as servers:
        for language, title, code in blocks(page):
            code = re.sub(r"\b8000\b", str(port), code)
            if language == "diff":
                _add_lines(folder / title, code)
            elif title:
                (folder / title).write_text(code, "utf-8")
            elif language == "text":
                assert code.split() == printed[-1].split(), f"{code}\nis not\n{printed[-1]}"
            elif code.startswith(("laminer serve", "laminer annotate")):
                if "annotate" in code:
                    code += f" --port {port}"
                server = servers.enter_context(subprocess.Popen(code.split(), **options))
                servers.callback(server.terminate)
                _wait_for(server, port)
                if "annotate" in code:  # the reader labels texts, and then stops it
                    server.terminate()
                    assert server.wait() == 0
            elif language in ("sh", "python"):
                printed.append(_run(language, code, options))
    return "".join(printed)


def _run(language, code, options):
    command = ["bash", "-e", "-o", "pipefail", "-c", _SETTING_UP.sub("", code)]
    if language == "python":
        (options["cwd"] / "example.py").write_text(code, "utf-8")
        command = [sys.executable, "example.py"]
    result = subprocess.run(command, capture_output=True, input="", timeout=900, **options)
    assert result.returncode == 0, f"{code}\n{result.stderr}"
    return result.stdout


def _add_lines(path, diff):
    lines = diff.splitlines(keepends=True)
    content = path.read_text("utf-8")
    for before, line in pairwise(lines):
        if line.startswith("+"):
            assert content.count(before[1:]) == 1, f"{path} has changed around {before}"
            content = content.replace(before[1:], before[1:] + line[1:])
    path.write_text(content, "utf-8")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(server, port):
    while server.poll() is None:
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/"):
            return
        time.sleep(0.2)
    raise AssertionError("the server did not start")
