"""Document-level context, from a word's other occurrences."""

import torch
from torch import Tensor, nn

# Keeps the mean of no occurrences at zero, and that of a few doubtful ones small.
_PRIOR_WEIGHT = 0.1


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
        """states [tokens, input width], mentions [tokens] -> [v; m], [tokens, width]"""
        values, gates = self.value(states).tanh(), self.gate(states).sigmoid()

        def others(own: Tensor) -> Tensor:
            # index_add would export to an operator that races between threads.
            totals = torch.zeros_like(own).scatter_add(0, mentions[:, None].expand_as(own), own)
            return totals.index_select(0, mentions) - own

        return torch.cat([values, others(gates * values) / (others(gates) + _PRIOR_WEIGHT)], dim=1)
