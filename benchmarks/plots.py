"""Figures for the docs, which come out the same from the same results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

FIGURES = Path(__file__).parent.parent / "docs/figures"


@contextmanager
def figure(name: str, size: tuple[float, float]) -> Iterator[Axes]:
    with panels(name, size, 1) as (axes,):
        yield axes


@contextmanager
def panels(
    name: str, size: tuple[float, float], count: int, share_y: bool = True
) -> Iterator[list[Axes]]:
    with matplotlib.rc_context({"svg.hashsalt": "laminer", "svg.fonttype": "none"}):
        drawing = Figure(size, layout="constrained")
        row = list(drawing.subplots(1, count, sharey=share_y, squeeze=False)[0])
        for axes in row:
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
            axes.set_axisbelow(True)
        yield row
        if not any(axes.has_data() for axes in row):
            return
        FIGURES.mkdir(exist_ok=True)
        drawing.savefig(FIGURES / f"{name}.svg", metadata={"Date": None, "Creator": None})
