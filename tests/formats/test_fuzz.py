"""A short, seeded run of scripts/fuzz_readers.py."""

import runpy
from itertools import islice
from pathlib import Path

import pytest

FUZZER = runpy.run_path(str(Path(__file__).parents[2] / "scripts/fuzz_readers.py"))


@pytest.mark.parametrize(
    ("reader", "paths"), FUZZER["samples"]().items(), ids=lambda value: str(value)[:12]
)
def test_a_damaged_file_is_read_or_refused(tmp_path, reader, paths):
    for path, fault in islice(FUZZER["trials"](reader, paths, 0, tmp_path), 25 * len(paths)):
        assert not fault, path.read_text("utf-8")
