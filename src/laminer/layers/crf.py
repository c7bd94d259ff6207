"""The linear-chain CRF, and the losses. Targets are masks of allowed tags."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from laminer import core
from laminer.decoding.decoder import Decoder, row_maxima
from laminer.decoding.forward_backward import ForwardBackward, Steps
from laminer.features.quantization import Floats
from laminer.text.tagset import TagSet
from laminer.text.tokens import Indices

_LEAST_PROBABILITY = 1e-12


class CRF(nn.Module):
    """Lafferty et al. 2001, over legal BIOES sequences only, with one chain per nesting layer.

    score(y) = start[y_1] + Σ_t emissions[t, y_t] + Σ_t transitions[y_t, y_t+1] + end[y_n]

    Pairwise emissions (see `TagScores`) also add to the transitions into their token.
    """

    def __init__(self, tags: TagSet, *, n_layers: int) -> None:
        super().__init__()
        self.tags = tags
        self.transitions = nn.Parameter(torch.zeros(n_layers, len(tags), len(tags)))
        self.start = nn.Parameter(torch.zeros(n_layers, len(tags)))
        self.end = nn.Parameter(torch.zeros(n_layers, len(tags)))

    def forward(self, emissions: Tensor, allowed: Tensor, lengths: Tensor, cost: float) -> Tensor:
        """-log p(the path keeps to the allowed tags), summed over chains and layers.

        emissions, allowed: [tokens, layers, tags], for chains of `lengths` laid end to end.
        In the denominator each tag that is not allowed gains `cost` (Gimpel and Smith 2010).
        """
        inputs = (emissions.float(), self.transitions, self.start, self.end)
        decoder, chains = self.decoder(), lengths.numpy(force=True)
        layers = zip(inputs[0].numpy(force=True).swapaxes(0, 1), allowed.unbind(1), strict=True)
        losses, *gradients = zip(
            *(
                _layer_loss(decoder, layer, scores, mask.numpy(force=True), chains, cost)
                for layer, (scores, mask) in enumerate(layers)
            ),
            strict=True,
        )
        stacked = [torch.stack(g, dim) for g, dim in zip(gradients, (1, 0, 0, 0), strict=True)]
        return _KnownGradients.apply(sum(losses), stacked, *inputs)

    def decoder(self, temperature: float = 1.0) -> Decoder:
        transitions, start, end = (
            parameter.numpy(force=True).copy()
            for parameter in (self.transitions, self.start, self.end)
        )
        return Decoder(self.tags, transitions, start, end, temperature)


def _layer_loss(
    decoder: Decoder,
    layer: int,
    emissions: Floats,
    allowed: NDArray[np.bool_],
    lengths: Indices,
    cost: float,
) -> tuple[Any, ...]:
    """The loss, and its gradients for the emissions, transitions, start and end.

    Each chain is there twice: with all paths, then with the allowed ones. The gradient of a log
    total is the probability of each tag or move, so no step has to be recorded for autograd.
    """
    n_tokens, n_tags = allowed.shape
    if (kernels := core.kernels()) and emissions.shape == allowed.shape:
        loss, *gradients = decoder.compiled(layer).loss(kernels, emissions, allowed, lengths, cost)
        by_score, by_move, *ends = map(torch.from_numpy, gradients)
        return loss, by_score.view(-1, n_tags), by_move.view(-1, n_tags), *ends
    steps = Steps(np.tile(lengths, 2))
    own, pairs = emissions[:, :n_tags], np.tile(emissions[:, n_tags:], (2, 1))
    both = np.concatenate([own + np.float32(cost) * ~allowed, np.where(allowed, own, -np.inf)])
    shifts = row_maxima(both)
    signs = np.repeat([1.0, -1.0], n_tokens)
    with np.errstate(all="ignore"):  # a run that diverges is told by its loss
        sums = ForwardBackward(*decoder.potentials(both - shifts, pairs, steps, layer), steps)
        loss = (sums.log_totals() * signs[steps.firsts]).sum() + (shifts[:, 0] * signs).sum()
    # p(y_t-1 = i, y_t = j) ∝ before[t, i] moves[i, j] after[t, j]
    tokens = np.arange(2 * n_tokens)
    before, moves, after = map(
        torch.from_numpy, (sums.up_to(tokens - 1), sums.moves, sums.onward(tokens))
    )
    arriving = (before[:, None] @ moves)[:, 0] if pairs.size else before @ moves[0]
    arriving[steps.firsts], before[steps.firsts] = 1, 0
    after *= (torch.from_numpy(signs) / (arriving * after).sum(dim=1))[:, None]
    by_tag = by_score = arriving * after
    if pairs.size:
        by_pair = before[:, :, None] * moves * after[:, None]
        by_move, by_score = by_pair.sum(dim=0), torch.cat([by_tag, by_pair.flatten(1)], dim=1)
    else:
        by_move = before.T @ after * moves[0]
    ends = [by_tag[steps.firsts].sum(dim=0), by_tag[steps.lasts].sum(dim=0)]
    return loss, by_score[:n_tokens] + by_score[n_tokens:], by_move, *ends


class _KnownGradients(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, value: Any, gradients: list[Tensor], *inputs: Tensor) -> Tensor:
        ctx.gradients = [g.float().to(x.device) for g, x in zip(gradients, inputs, strict=True)]
        return torch.as_tensor(value, dtype=torch.float32, device=inputs[0].device).clone()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(gradient * scale for gradient in ctx.gradients)


def token_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy without transitions: -Σ_t log Σ_{allowed y} softmax(scores_t)_y."""
    scores = scores.float()
    with torch.no_grad():  # recording these steps would take several times as long
        # With a floor no token's total is 0, and no product is denormal, which is slow.
        probabilities = scores.softmax(-1).clamp_(min=_LEAST_PROBABILITY)
        kept = probabilities * allowed
        totals = kept.sum(-1, keepdim=True)
        gradient = probabilities.sub_(kept.div_(totals))
    return _KnownGradients.apply(-totals.log().sum(), [gradient], scores)
