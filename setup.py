"""The compiled core. It is optional, so that an install without a compiler still succeeds."""

import sys
from pathlib import Path

import nanobind
from setuptools import Extension, setup

NANOBIND = Path(nanobind.__file__).parent
NATIVE = Path("native")
MSVC_FLAGS = ["/std:c++20", "/O2", "/EHsc", "/utf-8", "/DNOMINMAX"]
FLAGS = ["-std=c++20", "-O3", "-g0", "-fvisibility=hidden", "-fno-strict-aliasing", "-fno-wrapv"]

setup(
    ext_modules=[
        Extension(
            "laminer.core._core",
            sources=sorted(
                path.as_posix()
                for part in ("kernels", "python")
                for path in NATIVE.glob(f"{part}/*.cpp")
            ),
            depends=[path.as_posix() for end in ("h", "inc") for path in NATIVE.rglob(f"*.{end}")],
            include_dirs=[
                str(NANOBIND / part) for part in ("include", "src", "ext/robin_map/include")
            ],
            extra_compile_args=MSVC_FLAGS if sys.platform == "win32" else FLAGS,
            optional=True,
        )
    ]
)
