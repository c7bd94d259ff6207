"""From a token's state to its scores for the CRF."""

from torch import Tensor, nn

from laminer.text.tagset import TagSet


class TagScores(nn.Linear):
    """[tokens, input width] -> [tokens, layers, tags]

    If `pairwise`, the last axis goes on with a score for each pair (previous tag, tag): both
    papers print the potential ψ(y', y, z) = exp(W_{y'y} · z + b_{y'y}).
    """

    def __init__(self, input_width: int, tags: TagSet, n_layers: int, pairwise: bool = False):
        self.shape = (n_layers, len(tags) * (1 + len(tags) * pairwise))
        super().__init__(input_width, self.shape[0] * self.shape[1])

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).unflatten(1, self.shape)
