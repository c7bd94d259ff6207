"""laminer serve"""

import os
import re
from typing import Annotated

from typer import Option

from laminer.cli.shared import options
from laminer.cli.shared.tag_flags import TagFlags, read_tag_options, takes_tag_options
from laminer.errors import LaminerError, needs_extra
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.tagging.loading import load


@takes_tag_options
def serve(
    model: options.Model = DEFAULT_MODEL,
    revision: options.Revision = None,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 is all.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    max_body: Annotated[
        int, Option(min=1, help="Bytes in one request; more is answered with 413.")
    ] = 2_000_000,
    max_queue: Annotated[
        int, Option(min=1, help="Requests in hand at once; more are answered with 503.")
    ] = 128,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    *,
    flags: TagFlags,
) -> None:
    """Tag over HTTP, and on a page. If LAMINER_TOKEN is set, requests need that bearer token."""
    with needs_extra("serve"):
        from laminer.integrations import server
        from laminer.integrations.server.requests import Limits

    token = os.environ.get("LAMINER_TOKEN")
    # An empty value is more often a secret that went missing than a wish for no token.
    if token is not None and not re.fullmatch("[!-~]+", token := token.strip()):
        raise LaminerError(
            "LAMINER_TOKEN is empty, or has a space or a character outside ASCII. Set it to a "
            "token that fits in a header, or unset it."
        )
    if not host:  # a socket would take this for all addresses
        raise LaminerError("--host is empty. Give an address, such as 127.0.0.1.")
    tagger = load(model, threads=threads, device=device, revision=revision)
    tagger.check_options(defaults := read_tag_options(flags))
    server.serve(tagger, host, port, Limits(max_body, max_queue), token, defaults)
