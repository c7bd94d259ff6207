"""The compiled core, if it was built. Its source is in the repository's folder `native`.

Whatever it does, Python code does too, more slowly. The variable LAMINER_CORE chooses an
instruction set by name, or with "off" the Python code.
"""

import logging
import os
from functools import cache

from laminer.errors import LaminerError

try:
    from laminer.core import _core as extension

    _USABLE = {kernels.name: kernels for kernels in extension.usable_kernels()}
except ImportError:
    _USABLE = {}

__all__ = ["description", "extension", "kernels", "warn_if_missing"]

logger = logging.getLogger(__name__)

_SLOW = "portable"  # without vector instructions, ONNX Runtime is faster


def kernels() -> "extension.Kernels | None":
    """The arithmetic for this processor, or None if the core is not to be used."""
    chosen = os.environ.get("LAMINER_CORE") or next(
        (name for name in _USABLE if name != _SLOW), "off"
    )
    if chosen != "off" and chosen not in _USABLE:
        choices = ", ".join([*_USABLE, "off"])
        raise LaminerError(f"LAMINER_CORE is {chosen!r:.40}. On this machine, choose {choices}.")
    return _USABLE.get(chosen)


def description() -> str:
    if chosen := kernels():
        return f"compiled core, {chosen.name}"
    return f"ONNX Runtime; the compiled core is {'off' if _USABLE else 'not installed'}"


@cache
def warn_if_missing() -> None:
    if not _USABLE and not os.environ.get("LAMINER_CORE"):
        logger.warning(
            "Laminer was installed without its compiled core, so it tags several times more "
            "slowly, through ONNX Runtime. Install it again with a C++ compiler at hand, or set "
            "LAMINER_CORE=off to hide this message."
        )
