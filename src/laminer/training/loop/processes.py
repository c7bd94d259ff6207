"""The processes of a run, as started by `torchrun` or `accelerate launch`; usually just one."""

import os
import warnings
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast_object_list

from laminer.errors import LaminerError

T = TypeVar("T")


class Processes:
    """All hold the same data and weights. Only the first reports and writes."""

    def __init__(self, device: str) -> None:
        self.device = _usable_device(device)
        several = int(os.environ.get("WORLD_SIZE", 1)) > 1
        on_cpus = several and self.device.type == "cpu"
        # The others wait while the first runs a teacher or exports.
        patience = InitProcessGroupKwargs("gloo" if on_cpus else "nccl", timeout=timedelta(days=7))
        handlers = [patience] if several else []
        self.accelerator = Accelerator(
            device_placement=False, cpu=on_cpus, kwargs_handlers=handlers
        )
        self.count: int = self.accelerator.num_processes
        self.index: int = self.accelerator.process_index
        if several and not on_cpus:
            self.device = self.accelerator.device
        if self.device.type == "cuda":
            # cuDNN copies the small weights of these RNNs at each call, and would say so each time.
            warnings.filterwarnings("ignore", "RNN module weights are not part of single contig")

    @property
    def is_first(self) -> bool:
        return self.index == 0

    def own_share(self, items: Sequence[T]) -> Sequence[T]:
        """Every process gets equally many, so the first few items may be used twice."""
        n_rounds = -(-len(items) // self.count)
        return [items[(n * self.count + self.index) % len(items)] for n in range(n_rounds)]

    def from_first(self, value: T) -> T:
        """The first process's value. The others wait for it."""
        return broadcast_object_list([value])[0]

    def total(self, value: float) -> float:
        if self.count == 1:
            return value
        return self.accelerator.reduce(torch.tensor(value, device=self.device), "sum").item()


def _usable_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).split("\n")[0].split(". ")[0]
        raise LaminerError(
            f"Cannot train on the device {name!r} ({cause}). Choose cpu, or cuda or mps with a "
            "PyTorch built for it."
        ) from None
    return device
