"""Bidirectional LSTMs and GRUs over padded rows of different lengths."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from laminer.layers.precision import large_product, product_type
from laminer.layers.recurrent.packed_steps import GruSteps, LstmSteps
from laminer.layers.rows import Rows


class BiRNN(nn.Module):
    def __init__(self, kind: Literal["LSTM", "GRU"], *, input_width: int, width: int) -> None:
        """`width` is the total of both directions."""
        super().__init__()
        self.kind, self.width = kind, width
        self.rnn = getattr(nn, kind)(input_width, width // 2, batch_first=True, bidirectional=True)

    def forward(
        self, table: Tensor, items: Tensor, lengths: Tensor, initial: Tensor | None = None
    ) -> Tensor:
        """Read the rows table[items]: [n, input width], [rows, steps] -> [rows, steps, width].

        The first half of the width is the forward direction, also in a GRU's `initial` states
        [rows, width].
        """
        if initial is not None:
            initial = initial.unflatten(1, (2, -1)).transpose(0, 1).contiguous()
        return self._run(table, items, lengths, initial)

    def _run(self, table: Tensor, items: Tensor, lengths: Tensor, initial: Tensor | None) -> Tensor:
        if not table.is_cuda:
            return self._run_on_cpu(table, items, lengths, initial)
        inputs = nn.functional.embedding(items, table)
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        with torch.autocast(inputs.device.type, enabled=False):  # rounding adds up along a row
            outputs = self.rnn(packed.float(), None if initial is None else initial.float())[0]
        return pad_packed_sequence(outputs, batch_first=True, total_length=inputs.shape[1])[0]

    def read(self, flat: Tensor, rows: Rows) -> Tensor:
        """[items, input width] -> [items, width]"""
        return rows.flatten(self(flat, rows.items, rows.lengths))

    def _weights(self) -> tuple[Tensor, ...]:
        """Of the input and of the state, then their biases, each [directions, gates, ...]"""
        return tuple(
            torch.stack([getattr(self.rnn, f"{name}_l0{suffix}") for suffix in ("", "_reverse")])
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )

    def _run_on_cpu(
        self, table: Tensor, items: Tensor, lengths: Tensor, initial: Tensor | None
    ) -> Tensor:
        n_rows, n_steps = items.shape
        lengths, order = lengths.sort(descending=True, stable=True)
        steps, ranks = (torch.arange(n_steps)[:, None] < lengths).nonzero(as_tuple=True)
        # [directions × tokens]: where in `items` each is read
        places = (
            order[ranks] * n_steps + torch.stack([steps, lengths[ranks] - 1 - steps])
        ).flatten()
        from_input, from_state, input_bias, state_bias = self._weights()
        read = table.to(product_type(from_input)).index_select(0, items.flatten()[places])
        states = (LstmSteps if self.kind == "LSTM" else GruSteps).apply(
            large_product(read.unflatten(0, (2, -1)), from_input).add_(input_bias[:, None]),
            from_state,
            state_bias,
            table.new_zeros(2, n_rows, self.width // 2) if initial is None else initial[:, order],
            steps.bincount().tolist(),
        )
        halves = 2 * places + torch.arange(2).repeat_interleave(len(steps))
        outputs = table.new_zeros(2 * n_rows * n_steps, self.width // 2)
        return outputs.index_copy_(0, halves, states.flatten(0, 1)).view(n_rows, n_steps, -1)


def final_states(outputs: Tensor, lengths: Tensor) -> Tensor:
    """[rows, width]: the forward state at each row's end, and the backward one at its start."""
    forward, backward = outputs.chunk(2, dim=2)
    ends = (lengths - 1)[:, None, None].expand(-1, 1, forward.shape[2])
    return torch.cat([forward.gather(1, ends)[:, 0], backward[:, 0]], dim=1)
