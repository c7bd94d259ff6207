"""The document-level context of Chen et al.: attention within and between sentences."""

from torch import Tensor, nn

from laminer.layers.notes import note
from laminer.layers.rows import masked_softmax


class AttentionPooling(nn.Module):
    """α_k = softmax(u · tanh(W h_k + b)), s = Σ_k α_k h_k   (5)"""

    noted_as = "word_pooling"

    def __init__(self, *, input_width: int, attention_width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(input_width, attention_width)
        self.score = nn.Linear(attention_width, 1, bias=False)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states [rows, steps, width], mask [rows, steps] -> [rows, width]"""
        weights = masked_softmax(self.score(self.hidden(states).tanh())[..., 0], mask)
        note(self.noted_as, weights)
        return (weights[:, None] @ states)[:, 0]


class SharedAttention(AttentionPooling):
    """Table 6's neural attention: eq. 5 over sentences, one vector for the whole document."""

    noted_as = "sentence_pooling"

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return super().forward(states, mask)[:, None].expand_as(states)


class SelfAttention(nn.Module):
    """β_ij = softmax_j(Q_i · K_j) in each head, unscaled   (6)
    d_i = W_O [Σ_j β_ij V_j of each head]                   (7)
    """

    def __init__(self, *, width: int, n_heads: int, head_width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (
            nn.Linear(width, n_heads * head_width, bias=False) for _ in range(3)
        )
        self.output = nn.Linear(n_heads * head_width, width, bias=False)
        self.head_shape = (n_heads, head_width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states [rows, steps, width], mask [rows, steps] -> [rows, steps, width]"""
        queries, keys, values = (
            layer(states).unflatten(2, self.head_shape).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        weights = masked_softmax(queries @ keys.transpose(2, 3), mask[:, None, None])
        note("sentence_attention", weights.mean(dim=1))
        return self.output((weights @ values).transpose(1, 2).flatten(2))
