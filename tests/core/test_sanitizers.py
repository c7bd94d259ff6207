"""The core alone on random models and texts: under the sanitizers, and on an emulated Arm."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/fuzz_core"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "tools", "kernels"),
    [("quick", ["g++"], "portable"), ("arm", ["aarch64-linux-gnu-g++", "qemu-aarch64"], "neon")],
)
def test_no_input_breaks_it(kind, tools, kernels):
    if not all(map(shutil.which, tools)):
        pytest.skip(f"needs {' and '.join(tools)}")
    run = subprocess.run([SCRIPT, kind], capture_output=True, text=True)
    assert (run.returncode, f"{kernels} passed" in run.stdout) == (0, True), run.stderr[-3000:]
