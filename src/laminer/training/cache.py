"""Where working files that outlast a run are kept."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "laminer"
    return Path(os.environ.get("LAMINER_CACHE") or default) / name
