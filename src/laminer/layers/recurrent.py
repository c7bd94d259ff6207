"""Bidirectional LSTMs and GRUs over padded rows of different lengths."""

from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

# ONNX's order of the gates, as indices into PyTorch's.
_GATE_ORDERS = {"LSTM": (0, 3, 1, 2), "GRU": (1, 0, 2)}


class BiRNN(nn.Module):
    def __init__(self, kind: Literal["LSTM", "GRU"], *, input_width: int, width: int) -> None:
        """`width` is the total of both directions."""
        super().__init__()
        self.kind, self.width = kind, width
        self.rnn = getattr(nn, kind)(input_width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, inputs: Tensor, lengths: Tensor, initial: Tensor | None = None) -> Tensor:
        """[rows, steps, input width] -> [rows, steps, width], forward then backward half.

        A GRU's `initial` [rows, width] holds the two directions' first states in the same way.
        """
        if initial is not None:
            initial = initial.unflatten(1, (2, -1)).transpose(0, 1).contiguous()
        if torch.onnx.is_in_onnx_export():
            return self._run_in_onnx(inputs, lengths, initial)
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        with torch.autocast(inputs.device.type, enabled=False):  # rounding adds up along a row
            outputs = self.rnn(packed.float(), None if initial is None else initial.float())[0]
        return pad_packed_sequence(outputs, batch_first=True, total_length=inputs.shape[1])[0]

    def _run_in_onnx(self, inputs: Tensor, lengths: Tensor, initial: Tensor | None) -> Tensor:
        def both(name: str) -> Tensor:
            weights = [getattr(self.rnn, f"{name}_l0{suffix}") for suffix in ("", "_reverse")]
            return torch.stack(weights)

        bias = both("bias_ih"), both("bias_hh")
        weights = both("weight_ih"), both("weight_hh"), *bias
        steps = inputs.transpose(0, 1)
        return onnx_rnn(self.kind, steps, weights, lengths.int(), initial).transpose(0, 1)


def onnx_rnn(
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


def final_states(outputs: Tensor, lengths: Tensor) -> Tensor:
    """[rows, width]: the forward state at each row's end, and the backward one at its start."""
    forward, backward = outputs.chunk(2, dim=2)
    ends = (lengths - 1)[:, None, None].expand(-1, 1, forward.shape[2])
    return torch.cat([forward.gather(1, ends)[:, 0], backward[:, 0]], dim=1)
