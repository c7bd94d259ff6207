"""The recurrent layers, in the forms that ONNX Runtime runs fastest."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from laminer.layers.encoders.character_lm import CharacterLM
from laminer.layers.encoders.elmo import ProjectedLSTM
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.recurrent.lane_lstm import SHUT, LaneLSTM
from laminer.training.export.control_flow import State, choose, scan

# ONNX's order of the gates, as indices into PyTorch's.
_GATE_ORDERS = {"LSTM": (0, 3, 1, 2), "GRU": (1, 0, 2)}
_MIN_SCANNED_LANES = 12


class OnnxBiRNN(BiRNN):
    def _run(self, table: Tensor, items: Tensor, lengths: Tensor, initial: Tensor | None) -> Tensor:
        steps = nn.functional.embedding(items.T, table)
        return _onnx_rnn(self.kind, steps, self._weights(), lengths.int(), initial).transpose(0, 1)


class OnnxCharacterLM(CharacterLM):
    def _run(self, steps: Tensor, state: Any) -> tuple[Tensor, Any]:
        for layer in range(self.rnn.num_layers):
            names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            weights = tuple(getattr(self.rnn, f"{name}_l{layer}")[None] for name in names)
            steps = _onnx_rnn(self.kind, steps, weights, None, None)
        return steps, None


class OnnxProjectedLSTM(ProjectedLSTM):
    def _run(self, gates: Tensor, state: State) -> tuple[Tensor, State]:
        """Tagging has no use for the last state."""
        return scan(self._step, state, [gates]), state


class OnnxLaneLSTM(LaneLSTM):
    def read_sums(
        self, terms: Sequence[tuple[Tensor, Tensor]], lanes: Tensor, slots: Tensor, heads: Tensor
    ) -> Tensor:
        """`forward(...) @ heads.T` for inputs Σ table[ids], given as pairs of a table
        [rows, input width] and ids [tokens].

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
        return _onnx_rnn("LSTM", steps, weights, None, None).flatten(0, 1).index_select(0, slots)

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
        hidden = self.width // 2
        from_input, from_state = self.input_weights[direction].T, self.state_weights[direction].T
        # A reset is one more input, as in `forward`. It and the separator lead the last table.
        shut = torch.tensor([[SHUT, SHUT, 0, 0]]).repeat_interleave(hidden, dim=1)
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

        def step(state: State, *rows: Tensor) -> State:
            output, cell = state

            def gate(index: int) -> Tensor:
                parts = zip(tables[index], rows, strict=True)
                first, *others = (nn.functional.embedding(row, table) for table, row in parts)
                return torch.addmm(sum(others, first), output, recurrent[index])

            cell = gate(1).sigmoid() * cell + gate(0).sigmoid() * gate(2).tanh()
            return gate(3).sigmoid() * cell.tanh(), cell

        initial = own.new_zeros(lanes.shape[1], hidden), own.new_zeros(lanes.shape[1], hidden)
        return scan(step, initial, places).flatten(0, 1)


def _onnx_rnn(
    kind: str,
    steps: Tensor,
    weights: tuple[Tensor, ...],
    lengths: Tensor | None,
    initial: Tensor | None,
) -> Tensor:
    """ONNX's own operator, [steps, rows, input width] -> [steps, rows, directions × width].

    `weights` are those of the input and of the state, then their biases, each [directions, gates,
    ...] in PyTorch's order. Exporting torch's modules instead would fix the number of steps.
    """
    order = _GATE_ORDERS[kind]
    chunked = (tensor.chunk(len(order), dim=1) for tensor in weights)
    inputs, states, *biases = (torch.cat([gates[i] for i in order], dim=1) for gates in chunked)
    direction = "bidirectional" if states.shape[0] == 2 else "forward"
    attributes: dict[str, Any] = {"hidden_size": states.shape[2], "direction": direction}
    outputs = torch.onnx.ops.symbolic(
        kind,
        (steps, inputs, states, torch.cat(biases, dim=1), lengths, initial),
        attributes | ({"linear_before_reset": 1} if kind == "GRU" else {}),
        dtype=steps.dtype,
        shape=(steps.shape[0], states.shape[0], steps.shape[1], states.shape[2]),
    )
    return outputs.transpose(1, 2).flatten(2)
