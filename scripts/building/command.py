"""The arguments that the scripts share."""

import argparse
import logging
from pathlib import Path

from building.english_text import TEACHER


def arguments(description: str | None, *, has_teacher: bool = True) -> argparse.ArgumentParser:
    logging.basicConfig(format="%(message)s")
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path)
    if has_teacher:
        parser.add_argument("--teacher", default=TEACHER, help="its package's name, or its folder")
    parser.add_argument("--work", type=Path, default=Path("benchmarks/work"))
    return parser
