"""What the benchmarks share: running a command with its cost, and storing a result."""

import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import IO, Any

RESULTS = Path(__file__).parent / "results"


def run_laminer(*arguments: object, stdout: IO[bytes] | int | None = None) -> dict[str, float]:
    """Run the command in a process of its own; its wall time and peak memory (Linux)."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "laminer", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=stdout).pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    seconds = round(time.perf_counter() - started, 2)
    return {"seconds": seconds, "peak_mb": round(usage.ru_maxrss / 1024)}


def percent(rate: float) -> float:
    return round(100 * rate, 2)


def store(name: str, result: dict[str, Any], device: str = "cpu") -> None:
    described = Path("/proc/cpuinfo").read_text().partition("model name")[2].splitlines()[0]
    machine = (
        f"{described.split(': ')[1]}, {os.cpu_count()} cores, Python {platform.python_version()}"
    )
    if device == "cuda":
        import torch

        machine += f", {torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    content = json.dumps({"machine": machine} | result, indent=2) + "\n"
    path = RESULTS / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    print(content)
