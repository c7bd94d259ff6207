"""A language model's outputs as one vector per token."""

import torch
from torch import Tensor, nn


class LayerMix(nn.Module):
    """γ Σ_j softmax(s)_j h_j (Peters et al. 2018, eq. 1), over standardised layers h_j.

    A transformer has a few features a hundred times the size of the rest, which would drown them.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, *, n_outputs: int, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(n_outputs, width))
        self.register_buffer("deviation", torch.ones(n_outputs, width))
        self.shares = nn.Parameter(torch.zeros(n_outputs, 1)) if n_outputs > 1 else None
        self.scale = nn.Parameter(torch.ones(1))
        self.width = width

    def measure(self, sample: Tensor) -> None:
        deviation, mean = torch.std_mean(sample, dim=0, correction=0)
        self.mean.copy_(mean)
        # The floor keeps a feature that is constant in a small sample from exploding later.
        self.deviation.copy_(deviation.clamp(min=0.1 * deviation.mean().item() + 1e-6))

    def forward(self, encoded: Tensor) -> Tensor:
        """[tokens, outputs, width] -> [tokens, width]"""
        layers = (encoded - self.mean) / self.deviation
        if self.shares is not None:
            layers = layers * self.shares.softmax(dim=0)
        return self.scale * layers.sum(dim=1)
