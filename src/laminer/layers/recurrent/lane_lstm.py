"""A BiLSTM over rows that lie end to end in lanes (see `features.batches`)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from laminer.layers.recurrent.birnn import onnx_rnn
from laminer.training.export.control_flow import choose

# Added to the input and forget gates at a reset: sigmoid gives 0, so the cell and the state do.
_SHUT = -1e4
_MIN_SCANNED_LANES = 12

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
        with torch.autocast(inputs.device.type, enabled=False):  # rounding adds up along a row
            states = self._run(*self._with_resets(inputs, lanes))
        return states.flatten(0, 1).index_select(0, slots)

    def _with_resets(self, inputs: Tensor, lanes: Tensor) -> tuple[Tensor, Tensor]:
        """The steps [steps, lanes, input width + 1], and the input weights for them."""
        reset = nn.functional.pad(torch.zeros_like(self.separator), (0, 1), value=1)
        table = torch.cat([reset, nn.functional.pad(torch.cat([self.separator, inputs]), (0, 1))])
        shut = self.bias.new_full((2, self.width, 1), _SHUT)
        weights = torch.cat([self.input_weights, torch.cat([shut, torch.zeros_like(shut)], 1)], 2)
        return nn.functional.embedding(lanes, table), weights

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
        self, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor, slots: Tensor, heads: Tensor
    ) -> Tensor:
        """`forward(...) @ heads.T` for inputs Σ table[ids], given as pairs of a table
        [rows, input width] and ids [tokens]. This is what is exported.

        Over many lanes a scan is a third faster than ONNX's LSTM, as it applies the input weights
        once per row of a table, such as a distinct word. Over few, each of its steps costs more
        in calls than in arithmetic.
        """
        by_scan, by_lstm = (
            self._by_scan(terms, lanes, slots, heads),
            self._by_lstm(terms, lanes, slots) @ heads.T,
        )
        return choose(
            torch.scalar_tensor(lanes.shape[1], dtype=torch.int64) >= _MIN_SCANNED_LANES,
            by_scan,
            by_lstm,
        )

    def _by_lstm(
        self, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor, slots: Tensor
    ) -> Tensor:
        first, *others = (table.index_select(0, ids) for table, ids in terms)
        steps, input_weights = self._with_resets(sum(others, first), lanes)
        weights = input_weights, self.state_weights, self.bias, torch.zeros_like(self.bias)
        return onnx_rnn("LSTM", steps, weights, None, None).flatten(0, 1).index_select(0, slots)

    def _by_scan(
        self, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor, slots: Tensor, heads: Tensor
    ) -> Tensor:
        n_steps, n_lanes = lanes.shape
        backward_slots = slots + (n_steps - 1 - 2 * (slots // n_lanes)) * n_lanes
        of_forward, of_backward = heads.T.chunk(2)
        forward = (self._scan(0, terms, lanes) @ of_forward).index_select(0, slots)
        backward = self._scan(1, terms, lanes.flip(0)) @ of_backward
        return forward + backward.index_select(0, backward_slots)

    def _scan(
        self, direction: int, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor
    ) -> Tensor:
        from torch._higher_order_ops import scan

        hidden = self.width // 2
        from_input, from_state = self.input_weights[direction].T, self.state_weights[direction].T
        # A reset is one more input, as in `forward`. It and the separator lead the last table.
        shut = torch.tensor([[_SHUT, _SHUT, 0, 0]]).repeat_interleave(hidden, dim=1)
        reset = nn.functional.pad(torch.zeros_like(self.separator), (0, 1), value=1)
        own = nn.functional.pad(torch.cat([self.separator, terms[-1][0]]), (0, 1))
        own, with_reset = torch.cat([reset, own]), torch.cat([from_input, shut])
        # A table and a product per gate, so that no step has to cut them apart.
        gates = [slice(first, first + hidden) for first in range(0, 4 * hidden, hidden)]
        tables = [
            [
                *(nn.functional.pad(t @ from_input[:, gate], (0, 0, 2, 0)) for t, _ in terms[:-1]),
                torch.addmm(self.bias[direction, gate].clone(), own, with_reset[:, gate]),
            ]
            for gate in gates
        ]
        recurrent = [from_state[:, gate].contiguous() for gate in gates]
        places = [torch.cat([torch.arange(2), ids + 2])[lanes] for _, ids in terms]

        def step(state: State, rows: list[Tensor]) -> tuple[State, Tensor]:
            output, cell = state

            def gate(index: int) -> Tensor:
                parts = zip(tables[index], rows, strict=True)
                first, *others = (nn.functional.embedding(row, table) for table, row in parts)
                return torch.addmm(sum(others, first), output, recurrent[index])

            cell = gate(1).sigmoid() * cell + gate(0).sigmoid() * gate(2).tanh()
            output = gate(3).sigmoid() * cell.tanh()
            return (output, cell), output.clone()

        initial = own.new_zeros(lanes.shape[1], hidden), own.new_zeros(lanes.shape[1], hidden)
        return scan(step, initial, places)[1].flatten(0, 1)
