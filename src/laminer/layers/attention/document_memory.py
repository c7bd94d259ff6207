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

    def forward(self, values: Tensor, gates: Tensor, mentions: Tensor) -> Tensor:
        """W h [tokens, memory width], w · h [tokens, 1], mentions [tokens] -> [v; m]

        The caller applies `self.value` and `self.gate`, in one product with its own layers.
        """
        values, gates = values.float().tanh(), gates.float().sigmoid()
        note("memory_gates", gates)
        own = torch.cat([gates * values, gates], dim=1)
        total = _running_totals if torch.onnx.is_in_onnx_export() else _scattered_totals
        weighted, weights = (total(own, mentions) - own).split([values.shape[1], 1], dim=1)
        return torch.cat([values, weighted / (weights + MEMORY_PRIOR)], dim=1)


def _scattered_totals(rows: Tensor, groups: Tensor) -> Tensor:
    """For each row, the sum of its group's rows."""
    return torch.zeros_like(rows).index_add(0, groups, rows).index_select(0, groups)


def _running_totals(rows: Tensor, groups: Tensor) -> Tensor:
    """The same from a running sum over sorted rows, which ONNX Runtime does much faster.

    In double precision, what else the batch holds does not show in the differences.
    """
    counts = torch.zeros_like(groups).scatter_add(0, groups, torch.ones_like(groups))
    # One more row leads, so that the first group has a sum before it.
    ends = nn.functional.pad(counts.cumsum(0), (1, 0))
    ordered = rows.index_select(0, nn.functional.pad(groups.argsort(), (1, 0))).double()
    running = ordered.cumsum(0).index_select(0, ends)
    return (running[1:] - running[:-1]).float().index_select(0, groups)
