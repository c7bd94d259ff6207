"""A BiLSTM over rows that lie end to end in lanes (see `features.batches`)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

# Added to the input and forget gates at a reset: sigmoid gives 0, so the cell and the state do.
_SHUT = -1e4

State = tuple[Tensor, Tensor]  # output and cell


class LaneLSTM(nn.Module):
    """One more input, 1 at a reset and 0 elsewhere, shuts the gates through fixed weights.

    Rows thus need neither padding nor lengths, and PyTorch stays on its fastest path.
    """

    def __init__(self, *, input_width: int, width_per_direction: int) -> None:
        super().__init__()
        hidden, bound = width_per_direction, width_per_direction**-0.5

        def uniform(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))

        # [directions, gates, ...], the gates in PyTorch's order: input, forget, cell, output.
        self.input_weights = uniform(2, 4 * hidden, input_width)
        self.state_weights = uniform(2, 4 * hidden, hidden)
        self.bias = uniform(2, 4 * hidden)
        self.separator = nn.Parameter(torch.randn(1, input_width))
        self.width = 2 * hidden

    def forward(self, inputs: Tensor, lanes: Tensor, slots: Tensor) -> Tensor:
        """inputs [tokens, input width], lanes [steps, lanes], slots [tokens] -> [tokens, width]"""
        reset = nn.functional.pad(torch.zeros_like(self.separator), (0, 1), value=1)
        table = torch.cat([reset, nn.functional.pad(torch.cat([self.separator, inputs]), (0, 1))])
        shut = self.bias.new_full((2, self.width, 1), _SHUT)
        weights = torch.cat([self.input_weights, torch.cat([shut, torch.zeros_like(shut)], 1)], 2)
        states = self._run(nn.functional.embedding(lanes, table), weights)
        return states.flatten(0, 1).index_select(0, slots)

    def _run(self, steps: Tensor, input_weights: Tensor) -> Tensor:
        initial = steps.new_zeros(2, steps.shape[1], self.width // 2)
        directions = zip(input_weights, self.state_weights, self.bias, strict=True)
        weights = [w for parts in directions for w in (*parts, torch.zeros_like(parts[2]))]
        states, _, _ = torch.lstm(
            steps,
            (initial, initial),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=self.training,
            bidirectional=True,
            batch_first=False,
        )
        return states

    def read_sums(
        self, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor, slots: Tensor
    ) -> Tensor:
        """`forward` for inputs Σ table[ids], given as (table [rows, input width], ids [tokens]).

        This is what is exported. The input weights are applied once per row of a table, such as
        a distinct word, and not once per token, which saves a third of the time.
        """
        n_steps, n_lanes = lanes.shape
        backward_slots = slots + (n_steps - 1 - 2 * (slots // n_lanes)) * n_lanes
        halves = [
            self._scan(0, terms, lanes).index_select(0, slots),
            self._scan(1, terms, lanes.flip(0)).index_select(0, backward_slots),
        ]
        return torch.cat(halves, dim=1)

    def _scan(
        self, direction: int, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor
    ) -> Tensor:
        from torch._higher_order_ops import scan

        hidden = self.width // 2
        # tanh(x) = 2σ(2x) - 1, so with the cell's weights doubled one sigmoid serves all gates.
        doubled = torch.tensor([1.0, 1, 2, 1]).repeat_interleave(hidden)
        from_input = self.input_weights[direction].T * doubled
        from_state = self.state_weights[direction].T * doubled
        bias = self.bias[direction] * doubled
        reset = torch.tensor([_SHUT, _SHUT, 0, 0]).repeat_interleave(hidden)
        # The last table also holds the bias, the reset and the separator.
        tables = [nn.functional.pad(table @ from_input, (0, 0, 2, 0)) for table, _ in terms[:-1]]
        own = torch.addmm(bias, torch.cat([self.separator, terms[-1][0]]), from_input)
        tables.append(torch.cat([reset[None], own]))
        places = [torch.cat([torch.arange(2), ids + 2])[lanes] for _, ids in terms]

        def step(state: State, rows: list[Tensor]) -> tuple[State, Tensor]:
            output, cell = state
            gates, *others = (t.index_select(0, r) for t, r in zip(tables, rows, strict=True))
            gates = torch.addmm(sum(others, gates), output, from_state).sigmoid()
            entering, forget, candidate, leaving = gates.chunk(4, dim=1)
            cell = forget * cell + entering * (2 * candidate - 1)
            output = leaving * cell.tanh()
            return (output, cell), output.clone()

        initial = bias.new_zeros(lanes.shape[1], hidden), bias.new_zeros(lanes.shape[1], hidden)
        return scan(step, initial, places)[1].flatten(0, 1)
