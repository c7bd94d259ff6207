"""A training run as it goes, on standard error."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn, track

from laminer.analysis.scores import Report

T = TypeVar("T")


def with_bar(items: Sequence[T], task: str, *, visible: bool) -> Iterable[T]:
    """The items, under a bar on a terminal and after one line elsewhere."""
    console = Console(stderr=True, quiet=not visible)
    if not console.is_terminal:
        console.print(f"{task}.")
    return track(items, task, console=console, disable=not (visible and console.is_terminal))


class TrainingProgress:
    """A bar on a terminal, and everywhere a line per epoch with the time left."""

    def __init__(self, epochs: int, finished: int, *, visible: bool) -> None:
        self._epochs = epochs
        self._console = Console(stderr=True, quiet=not visible, highlight=False, markup=False)
        self._bar = Progress(
            "Training",
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            "left",
            console=self._console,
            transient=True,
            speed_estimate_period=120,
            disable=not (visible and self._console.is_terminal),
        )
        self._task = self._bar.add_task("", total=epochs, completed=finished)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def step(self, done: float) -> None:
        self._bar.update(self._task, completed=done * self._epochs)

    def epoch(self, number: int, loss: float, dev: Report | None, is_best: bool) -> None:
        line = f"Epoch {number:>{len(str(self._epochs))}}/{self._epochs}  loss {loss:.4f}"
        if dev is not None:
            line += f"  dev P {100 * dev.precision:5.1f}  R {100 * dev.recall:5.1f}"
            line += f"  F1 {100 * dev.f1:5.1f} {'*' if is_best else ' '}"
        if (seconds := self._bar.tasks[0].time_remaining) is not None and number < self._epochs:
            line += f"  {seconds // 60:.0f}:{seconds % 60:02.0f} left"
        self._console.print(line, soft_wrap=True)

    def finish(self, output: str | None, epoch: int, scores: Mapping[str, Any] | None) -> None:
        line = f"Saved epoch {epoch} to {output}." if output else f"Kept epoch {epoch}, in memory."
        if scores is not None:
            unseen = scores["unseen_names"]
            line += f" Dev F1 {100 * scores['f1']:.1f} on {scores['gold']:,} entities; "
            line += (
                f"{100 * unseen['f1']:.1f} on the {unseen['gold']:,} with names unseen in training."
                if unseen["gold"]
                else "none has a name unseen in training, so expect less on new text."
            )
        self._console.print(line, soft_wrap=True)
