"""The steps of a bidirectional LSTM or GRU on a CPU, with their gradients written out.

For rows of different lengths, PyTorch's own modules make a gradient of the whole input and of all
the weights at every step. Here each is one product over all tokens, after the last step.

Tensors are [2 directions, tokens, ...]. Tokens come step by step, the longest row first, and each
direction in its own reading order. `sizes` counts the rows that reach each step.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from laminer.layers.precision import padded_rows, product_type


def _steps(sizes: list[int]) -> Iterator[tuple[slice, slice, slice]]:
    """A step's tokens, and its previous and new states in a table that begins with the initial."""
    starts = list(accumulate([sizes[0], *sizes], initial=0))
    for size, before, start in zip(sizes, starts, starts[1:], strict=False):
        first = start - sizes[0]
        yield slice(first, first + size), slice(before, before + size), slice(start, start + size)


def _previous(table: Tensor, sizes: list[int]) -> Tensor:
    return torch.cat([table[:, before] for _, before, _ in _steps(sizes)], dim=1)


def _table(first: Tensor, n_tokens: int) -> Tensor:
    return torch.nn.functional.pad(first, (0, 0, 0, n_tokens))


def _weight_gradient(d_gates: Tensor, previous: Tensor, dtype: torch.dtype) -> Tensor:
    return (padded_rows(d_gates, dtype).mT @ padded_rows(previous, dtype)).to(d_gates.dtype)


class LstmSteps(torch.autograd.Function):
    """i, f, g, o = σ, σ, tanh, σ of x + W h + b;  c' = f c + i g;  h' = o tanh(c')"""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, initial: Tensor, sizes: list[int]
    ) -> Tensor:
        gates, states = inputs + bias[:, None], _table(initial, inputs.shape[1])
        cells, transposed = torch.zeros_like(states), weight.mT.contiguous()
        for tokens, before, after in _steps(sizes):
            step = gates[:, tokens].baddbmm_(states[:, before], transposed)
            i, f, g, o = step.chunk(4, dim=2)
            g.mul_(2)  # tanh(x) = 2 σ(2x) - 1, so that one call serves all four
            step.sigmoid_()
            g.mul_(2).sub_(1)
            cell = cells[:, after].addcmul_(f, cells[:, before]).addcmul_(i, g)
            torch.mul(o, cell.tanh(), out=states[:, after])
        ctx.save_for_backward(weight)
        ctx.dtype = product_type(weight)
        ctx.run = gates, states, cells, sizes
        return states[:, sizes[0] :].clone()

    @staticmethod
    def backward(ctx: Any, given: Tensor) -> tuple[Tensor | None, ...]:
        (weight,), (gates, states, cells, sizes) = ctx.saved_tensors, ctx.run
        i, f, g, o = gates.chunk(4, dim=2)
        squashed = cells[:, sizes[0] :].tanh()
        state_by_cell = o * (1 - squashed**2)
        # ∂c'/∂(i, f, g) and ∂h'/∂o before the activations; each step multiplies in the rest.
        by_cell = g * i * (1 - i), _previous(cells, sizes) * f * (1 - f), i * (1 - g**2)
        d_gates = torch.stack([*by_cell, squashed * o * (1 - o)], dim=2)
        d_states = torch.nn.functional.pad(given, (0, 0, sizes[0], 0))
        d_cells = torch.zeros_like(cells)
        for tokens, before, after in reversed(list(_steps(sizes))):
            d_state, step = d_states[:, after], d_gates[:, tokens]
            d_cell = d_cells[:, after].addcmul_(d_state, state_by_cell[:, tokens])
            step[:, :, :3].mul_(d_cell[:, :, None])
            step[:, :, 3].mul_(d_state)
            d_states[:, before].baddbmm_(step.flatten(2), weight)
            torch.mul(d_cell, f[:, tokens], out=d_cells[:, before])
        d_gates = d_gates.flatten(2)
        d_weight = _weight_gradient(d_gates, _previous(states, sizes), ctx.dtype)
        return d_gates, d_weight, d_gates.sum(dim=1), d_states[:, : sizes[0]], None


class GruSteps(torch.autograd.Function):
    """u = W h + b;  r, z = σ(x + u);  n = tanh(x + r u);  h' = (1 - z) n + z h"""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor, initial: Tensor, sizes: list[int]
    ) -> Tensor:
        width = initial.shape[2]
        gates, states = inputs.clone(), _table(initial, inputs.shape[1])
        recurrent, transposed = bias[:, None].repeat(1, inputs.shape[1], 1), weight.mT.contiguous()
        for tokens, before, after in _steps(sizes):
            u = recurrent[:, tokens].baddbmm_(states[:, before], transposed)
            r, z = gates[:, tokens, :-width].add_(u[..., :-width]).sigmoid_().chunk(2, dim=2)
            n = gates[:, tokens, -width:]
            n.copy_(torch.addcmul(n, r, u[..., -width:]).tanh_())
            torch.lerp(n, states[:, before], z, out=states[:, after])
        ctx.save_for_backward(weight)
        ctx.dtype = product_type(weight)
        ctx.run = gates, states, recurrent[..., -width:], sizes
        return states[:, sizes[0] :].clone()

    @staticmethod
    def backward(ctx: Any, given: Tensor) -> tuple[Tensor | None, ...]:
        (weight,), (gates, states, u, sizes) = ctx.saved_tensors, ctx.run
        r, z, n = gates.chunk(3, dim=2)
        previous, by_n = _previous(states, sizes), (1 - z) * (1 - n**2)
        # ∂h'/∂u for each gate; each step multiplies in the rest.
        parts = by_n * u * r * (1 - r), (previous - n) * z * (1 - z), by_n * r
        d_recurrent = torch.stack(parts, dim=2)
        d_states = torch.nn.functional.pad(given, (0, 0, sizes[0], 0))
        for tokens, before, after in reversed(list(_steps(sizes))):
            d_state = d_states[:, after]
            step = d_recurrent[:, tokens].mul_(d_state[:, :, None]).flatten(2)
            d_states[:, before].baddbmm_(step, weight).addcmul_(d_state, z[:, tokens])
        d_initial, d_outputs = d_states[:, : sizes[0]], d_states[:, sizes[0] :]
        d_inputs = torch.cat([d_recurrent[:, :, :2].flatten(2), by_n * d_outputs], dim=2)
        d_recurrent = d_recurrent.flatten(2)
        d_weight = _weight_gradient(d_recurrent, previous, ctx.dtype)
        return d_inputs, d_weight, d_recurrent.sum(dim=1), d_initial, None
