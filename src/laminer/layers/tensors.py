"""From the arrays of `features` to tensors, and from tensors to a file."""

from collections.abc import Mapping

import safetensors.torch
import torch
from torch import Tensor

from laminer.features.vectors import Arrays


def to_tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    # Not waiting for a GPU is safe, as the copy from ordinary memory is staged at once.
    lazily = device.type == "cuda"
    return {k: torch.from_numpy(a).to(device, non_blocking=lazily) for k, a in arrays.items()}


def stored_tensors(tensors: Mapping[str, Tensor], notes: dict[str, str] | None = None) -> bytes:
    """On a GPU an LSTM's weights share one block of memory, which safetensors would refuse."""
    return safetensors.torch.save({k: t.cpu() for k, t in tensors.items()}, notes)
