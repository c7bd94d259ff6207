"""Fusing a word's features into one vector."""

from torch import Tensor, nn


class FeatureFusion(nn.Module):
    """z = LayerNorm(W x + W₂ GELU(W₁ x)), where x is the features side by side.

    It runs once per distinct word, so at tagging time its depth is almost free. The norm holds
    the LSTM's input at one scale, whatever the vectors.
    """

    def __init__(self, *, input_width: int, hidden_width: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, width)
        self.deep = nn.Sequential(
            nn.Linear(input_width, hidden_width), nn.GELU(), nn.Linear(hidden_width, width)
        )
        self.norm = nn.LayerNorm(width)
        self.width = width

    def forward(self, features: Tensor) -> Tensor:
        """[words, input width] -> [words, width]"""
        return self.norm(self.linear(features) + self.deep(features))
