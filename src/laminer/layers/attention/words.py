"""AMFF's two attentions between the words of a sentence."""

import torch
from torch import Tensor, nn

from laminer.layers.notes import note
from laminer.layers.rows import Rows, masked_softmax


class AdditiveAttention(nn.Module):
    """α_ts = softmax_s(μ · tanh(W₁ h_s + W₂ h_t))   (6)
    c_t = Σ_s α_ts h_s                               (5)
    output_t = tanh(W_c [c_t; h_t])                  (4)
    """

    def __init__(self, *, width: int, attention_width: int) -> None:
        super().__init__()
        self.key = nn.Linear(width, attention_width, bias=False)
        self.query = nn.Linear(width, attention_width, bias=False)
        self.score = nn.Linear(attention_width, 1, bias=False)
        self.output = nn.Linear(2 * width, width, bias=False)

    def forward(self, states: Tensor, rows: Rows) -> Tensor:
        """[tokens, width] -> [tokens, width]. Memory is tokens × steps × attention width."""
        keys = rows.pad(self.key(states)).index_select(0, rows.owners)  # [tokens, steps, ...]
        scores = self.score(keys.add_(self.query(states)[:, None]).tanh_())[..., 0]
        weights = masked_softmax(scores, rows.mask.index_select(0, rows.owners))
        note("character_attention", weights)
        context = rows.flatten(rows.pad(weights) @ rows.pad(states))
        return self.output(torch.cat([context, states], dim=1)).tanh()


def dot_attention(states: Tensor, rows: Rows, scale: float) -> Tensor:
    """softmax(scale · Q Kᵀ) V with Q = K = V (9-10). [tokens, width] -> [tokens, width]"""
    padded = rows.pad(states)
    weights = masked_softmax(scale * padded @ padded.transpose(1, 2), rows.mask[:, None])
    note("word_attention", rows.flatten(weights))
    return rows.flatten(weights @ padded)
