"""Joining a Ray cluster, or starting a private one."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlsplit

from laminer.errors import LaminerError


@contextmanager
def private_start() -> Iterator[None]:
    """A head that starts in this block listens on loopback alone, and contacts nobody."""
    # Ray reads these as it is imported. The second one's name misleads: it holds on Linux too.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    # Other users of the machine reach loopback too.
    os.environ.setdefault("RAY_AUTH_MODE", "token")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    from ray._private import ray_constants
    from ray._private.node import Node

    ray_constants.ENABLE_RAY_CLUSTER = False  # in case it was imported before

    # With the dashboard and usage reports both off, Ray still starts their process, which asks
    # the clouds' metadata addresses where it runs. No setting prevents that.
    with mock.patch.object(Node, "start_api_server"):
        yield


@contextmanager
def connected(address: str | None, cores: int | None) -> Iterator[None]:
    """Without an address, a Ray of our own with this many cores, which ends with the block."""
    if address is None:
        with private_start():
            import ray

            ray.init("local", num_cpus=cores, include_dashboard=False, logging_level=logging.ERROR)
    else:
        import ray

        try:
            _knock(address)
            ray.init(address, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            cause = str(error).strip().split("\n")[0].rstrip(".")
            raise LaminerError(
                f"Cannot join Ray at {address}: {cause}. Give the head's HOST:PORT, or auto."
            ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray tries a wrong address for many minutes."""
    if address == "local":
        raise ValueError("for a Ray on this machine, leave --ray-address out")
    if address != "auto":
        place = urlsplit(address if "://" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError("that is no address")
        socket.create_connection((place.hostname, place.port), timeout=10).close()
