"""Mixed precision on a CPU: bfloat16 for the largest matrix products, and for nothing else.

Autocast would also round the small products, where converting costs more than it saves.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

_MIN_ROW_GRAIN = 64
_MIN_WEIGHTS = 5000

_rounding = ContextVar("rounding", default=False)


def has_bfloat16(device: torch.device) -> bool:
    """Other CPUs emulate it, which is slower than float32."""
    if device.type != "cpu":
        return device.type == "cuda"
    if not hasattr(torch.cpu, "get_capabilities"):  # older releases cannot tell
        return False
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


@contextmanager
def mixed_precision(device: torch.device, enabled: bool) -> Iterator[None]:
    enabled = enabled and has_bfloat16(device)
    token = _rounding.set(enabled and device.type == "cpu")
    try:
        with torch.autocast("cuda", torch.bfloat16, enabled and device.type == "cuda"):
            yield
    finally:
        _rounding.reset(token)


def product_type(weight: Tensor) -> torch.dtype:
    """The type in which to multiply by this matrix, or stack of matrices."""
    is_large = weight.shape[-2] * weight.shape[-1] >= _MIN_WEIGHTS
    return torch.bfloat16 if _rounding.get() and is_large else weight.dtype


def padded_rows(rows: Tensor, dtype: torch.dtype) -> Tensor:
    """[..., rows, width] in `dtype`, with rows of zeros added if that is bfloat16"""
    if dtype != torch.bfloat16:
        return rows
    # Such a product is compiled anew for each shape. This leaves eight sizes to each doubling.
    n_rows = rows.shape[-2]
    grain = max(_MIN_ROW_GRAIN, 2 ** n_rows.bit_length() // 16)
    return nn.functional.pad(rows.to(dtype), (0, 0, 0, -n_rows % grain))


def large_product(inputs: Tensor, weight: Tensor) -> Tensor:
    """inputs [..., rows, k], weight [..., n, k] -> [..., rows, n], in the weight's type"""
    dtype = product_type(weight)
    if dtype == weight.dtype:
        return inputs @ weight.mT
    product = padded_rows(inputs, dtype) @ weight.to(dtype).mT
    return product[..., : inputs.shape[-2], :].to(weight.dtype)
