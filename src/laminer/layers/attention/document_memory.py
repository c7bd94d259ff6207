"""Document-level context, from a word's other occurrences."""

import torch
from torch import Tensor, nn

from laminer.layers.notes import note
from laminer.tagging.explanation import MEMORY_PRIOR


class DocumentMemory(nn.Module):
    """v_i = tanh(W h_i), g_i = σ(w · h_i), m_i = Σ_j g_j v_j / (Σ_j g_j + 0.1)

    where j runs over the *other* occurrences of token i's word in its passage. Summing over all
    of them and taking away the token's own share makes the cost linear in length.
    """

    def __init__(self, *, input_width: int, memory_width: int) -> None:
        super().__init__()
        self.value = nn.Linear(input_width, memory_width)
        self.gate = nn.Linear(input_width, 1)
        self.width = 2 * memory_width

    def forward(self, states: Tensor, mentions: Tensor) -> Tensor:
        """h [tokens, input width], mentions [tokens] -> [v; m]"""
        return self.recall(self.value(states), self.gate(states), mentions)

    def recall(self, values: Tensor, gates: Tensor, mentions: Tensor) -> Tensor:
        """From W h [tokens, memory width] and w · h [tokens, 1]"""
        values, gates = values.float().tanh(), gates.float().sigmoid()
        note("memory_gates", gates)
        own = torch.cat([gates * values, gates], dim=1)
        weighted, weights = (self._totals(own, mentions) - own).split([values.shape[1], 1], dim=1)
        return torch.cat([values, weighted / (weights + MEMORY_PRIOR)], dim=1)

    def _totals(self, rows: Tensor, groups: Tensor) -> Tensor:
        """For each row, the sum of its group's rows."""
        return torch.zeros_like(rows).index_add(0, groups, rows).index_select(0, groups)
