"""Joining a Ray cluster, or starting a private one."""

import atexit
import logging
import os
import secrets
import shutil
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from laminer.errors import LaminerError

_ALL_ADDRESSES = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"  # despite its name, it holds on Linux too
_HOME = "USERPROFILE" if os.name == "nt" else "HOME"


@contextmanager
def local_ray(cores: int | None = None) -> Iterator[Any]:
    """Start Ray on this machine so that it listens only on loopback and contacts no other host.

    Use it in place of `import ray` and `ray.init()`, which asks the metadata addresses of cloud
    providers where it runs, even with usage reports turned off. Ray stops when the block ends.

    Args:
        cores: How many cores Ray may use. By default all.

    Yields:
        The module `ray`.

    Raises:
        LaminerError: If `ray` was imported before, as it reads its settings then.
    """
    for_workers = {"env_vars": {_HOME: str(Path.home())}}
    with private_start():
        import ray

        ray.init(
            "local",
            num_cpus=cores,
            include_dashboard=False,
            logging_level=logging.ERROR,
            runtime_env=for_workers,
        )
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def private_start() -> Iterator[None]:
    """A head that starts in this block listens on loopback alone, and contacts nobody."""
    if "ray" in sys.modules and os.environ.get(_ALL_ADDRESSES) != "0":
        raise LaminerError(
            "Ray is already imported, and would listen on all addresses. Import it later, or set "
            f"{_ALL_ADDRESSES}=0 before the program starts."
        )
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", _ALL_ADDRESSES: "0"}
    # Other users of the machine reach loopback too.
    os.environ.setdefault("RAY_AUTH_MODE", "token")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())  # it would move with the home
    home = str(Path.home())
    os.environ[_HOME] = _home_of_a_launched_cluster()
    try:
        yield
    finally:
        os.environ[_HOME] = home


@cache
def _home_of_a_launched_cluster() -> str:
    """No setting stops a head from asking the metadata addresses which cloud it is on. It does not
    ask if its home folder has the file in which Ray's cluster launcher records the provider.
    """
    folder = tempfile.mkdtemp(prefix="laminer-ray-")
    Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def connected(address: str | None, cores: int | None) -> AbstractContextManager[Any]:
    return local_ray(cores) if address is None else _joined(address)


@contextmanager
def _joined(address: str) -> Iterator[None]:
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
