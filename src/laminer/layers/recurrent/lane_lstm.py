"""A BiLSTM over rows that lie end to end in lanes (see `features.batches`)."""

import torch
from torch import Tensor, nn

# Added to the input and forget gates at a reset: sigmoid gives 0, so the cell and the state do.
SHUT = -1e4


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
        shut = self.bias.new_full((2, self.width, 1), SHUT)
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
