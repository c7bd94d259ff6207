"""A training run as it goes, on standard error."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import rich.progress
from rich.console import Console

from laminer.analysis.scores import Report

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """What a `progress` callback receives, after each step and at the end of each epoch.

    Attributes:
        done: The share of the run that is over, from 0 to 1.
        epoch: The current epoch, counted from 1.
        epochs: The number of epochs, unless the run stops early.
        loss: The epoch's mean loss. It is None except at the end of an epoch.
        dev: The scores on the dev data, at the end of an epoch.
        is_best: Whether the epoch that has just ended is the best so far.
    """

    done: float
    epoch: int
    epochs: int
    loss: float | None = None
    dev: Report | None = None
    is_best: bool = False


ProgressCallback = Callable[[Progress], object]
ProgressOption = bool | ProgressCallback  # True shows it on standard error


def with_bar(items: Sequence[T], task: str, *, visible: bool) -> Iterable[T]:
    """The items, under a bar on a terminal and after one line elsewhere."""
    console = Console(stderr=True, quiet=not visible)
    if not console.is_terminal:
        console.print(f"{task}.")
    hidden = not (visible and console.is_terminal)
    return rich.progress.track(items, task, console=console, disable=hidden)


@contextmanager
def reporting(progress: ProgressOption) -> Iterator[ProgressCallback]:
    """The user's callback, or a bar on a terminal and everywhere a line per epoch."""
    if callable(progress):
        yield progress
        return
    console = Console(stderr=True, quiet=not progress, highlight=False, markup=False)
    bar = rich.progress.Progress(
        "Training",
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
        "left",
        console=console,
        transient=True,
        speed_estimate_period=120,
        disable=not (progress and console.is_terminal),
    )

    def show(now: Progress) -> None:
        task = bar.task_ids[0] if bar.task_ids else bar.add_task("", total=1)
        bar.update(task, completed=now.done)
        if now.loss is not None:
            console.print(_epoch_line(now, bar.tasks[0].time_remaining), soft_wrap=True)

    with bar:
        yield show


def _epoch_line(now: Progress, seconds_left: float | None) -> str:
    line = f"Epoch {now.epoch:>{len(str(now.epochs))}}/{now.epochs}  loss {now.loss:.4f}"
    if (dev := now.dev) is not None:
        line += f"  dev P {100 * dev.precision:5.1f}  R {100 * dev.recall:5.1f}"
        line += f"  F1 {100 * dev.f1:5.1f} {'*' if now.is_best else ' '}"
    if seconds_left is not None and now.epoch < now.epochs:
        line += f"  {seconds_left // 60:.0f}:{seconds_left % 60:02.0f} left"
    return line


def show_outcome(
    output: object, epoch: int, scores: Mapping[str, Any] | None, old_labels: str
) -> None:
    line = f"Saved epoch {epoch} to {output}." if output else f"Kept epoch {epoch}, in memory."
    if scores is not None:
        unseen = scores["unseen_names"]
        line += f" Dev F1 {100 * scores['f1']:.1f} on {scores['gold']:,} entities; "
        line += (
            f"{100 * unseen['f1']:.1f} on the {unseen['gold']:,} with names unseen in training."
            if unseen["gold"]
            else "none has a name unseen in training, so expect less on new text."
        )
    line = f"{line} {old_labels}".strip()
    Console(stderr=True, highlight=False, markup=False).print(line, soft_wrap=True)
