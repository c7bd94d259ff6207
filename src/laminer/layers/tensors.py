"""From the arrays of the `features` room to tensors."""

import torch
from torch import Tensor

from laminer.features.vectors import Arrays


def to_tensors(arrays: Arrays, device: torch.device) -> dict[str, Tensor]:
    # Not waiting for a GPU is safe, as the copy from ordinary memory is staged at once.
    lazily = device.type == "cuda"
    return {k: torch.from_numpy(a).to(device, non_blocking=lazily) for k, a in arrays.items()}
