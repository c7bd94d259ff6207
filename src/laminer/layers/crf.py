"""The linear-chain CRF (Lafferty et al. 2001), over legal tag sequences only."""

import torch
from torch import Tensor, nn

from laminer.tagging.decoder import EMISSION_FLOOR, Decoder
from laminer.text.tagset import TagSet


class CRF(nn.Module):
    """One independent chain per nesting layer.

    score(y) = start[y_1] + Σ_t emissions[t, y_t] + Σ_t transitions[y_t, y_t+1] + end[y_n]

    Pairwise emissions (see `TagScores`) also add to the transitions into their token.
    """

    legal_moves: Tensor
    legal_start: Tensor
    legal_end: Tensor

    def __init__(self, tags: TagSet, *, n_layers: int) -> None:
        super().__init__()
        self.tags = tags
        self.transitions = nn.Parameter(torch.zeros(n_layers, len(tags), len(tags)))
        self.start = nn.Parameter(torch.zeros(n_layers, len(tags)))
        self.end = nn.Parameter(torch.zeros(n_layers, len(tags)))
        for name, legal in [
            ("legal_moves", tags.legal_moves),
            ("legal_start", tags.mask(tags.openers)),
            ("legal_end", tags.mask(tags.closers)),
        ]:
            self.register_buffer(name, torch.tensor(legal), persistent=False)

    def forward(self, emissions: Tensor, allowed: Tensor, lengths: Tensor, cost: float) -> Tensor:
        """-log p(the path keeps to the allowed tags), summed over chains and layers.

        emissions, allowed: [tokens, layers, tags], for chains of `lengths` laid end to end.
        In the denominator each tag that is not allowed gains `cost` (Gimpel and Smith 2010).
        """
        costs = nn.functional.pad(cost * ~allowed, (0, emissions.shape[2] - allowed.shape[2]))
        both = torch.cat([emissions + costs, emissions])
        possible = torch.cat([torch.ones_like(allowed), allowed])
        totals = self.log_partition(both, possible, lengths.repeat(2))
        return (totals[: len(lengths)] - totals[len(lengths) :]).sum().to(emissions.dtype)

    def log_partition(self, emissions: Tensor, allowed: Tensor, lengths: Tensor) -> Tensor:
        """[chains, layers]: log Σ exp(score) over the legal paths of allowed tags.

        The forward algorithm on rescaled probabilities: one small matrix product a step.
        """
        dtype = torch.float32 if emissions.device.type == "mps" else torch.float64
        n_tags = len(self.tags)
        emissions, pairs = emissions.to(dtype).tensor_split([n_tags], dim=2)
        shift = emissions.detach().masked_fill(~allowed, -torch.inf).amax(-1, keepdim=True)
        weights = (emissions - shift).clamp(EMISSION_FLOOR, 0).exp() * allowed

        step = torch.arange(int(lengths.max()), device=lengths.device)[:, None]
        alive = step < lengths  # [steps, chains]
        tokens = (lengths.cumsum(0) - lengths + step) * alive
        # Past a chain's end any positive weights will do: those steps are not counted.
        padded = weights.index_select(0, tokens.flatten()).unflatten(0, tokens.shape)
        padded = padded.masked_fill(~alive[..., None, None], 1)
        starting = self.start.to(dtype).exp() * self.legal_start
        ending = self.end.to(dtype).exp() * self.legal_end
        padded = padded * torch.where((step == lengths - 1)[..., None, None], ending, 1)

        moves = self.transitions.to(dtype).exp() * self.legal_moves
        pair_weights: tuple[Tensor, ...] = ()  # per step [layers, chains, from, to]
        if pairs.numel():
            pairs = pairs.index_select(0, tokens.flatten()).unflatten(0, tokens.shape).exp()
            pair_weights = (pairs.unflatten(3, (n_tags, n_tags)) * moves).transpose(1, 2).unbind()
        arriving, scales = starting[:, None], []
        for index, step_weights in enumerate(padded.transpose(1, 2).unbind()):
            through = arriving * step_weights  # [layers, chains, tags]
            scales.append(through.sum(-1, keepdim=True))
            through = through / scales[-1]
            if index + 1 < len(pair_weights):
                arriving = (through[:, :, None] @ pair_weights[index + 1])[:, :, 0]
            else:
                arriving = torch.bmm(through, moves)
        log_scales = torch.stack(scales)[..., 0].transpose(1, 2).log() + shift[..., 0][tokens]
        return (log_scales * alive[..., None]).sum(0)

    def decoder(self, temperature: float = 1.0) -> Decoder:
        transitions, start, end = (
            parameter.numpy(force=True).copy()
            for parameter in (self.transitions, self.start, self.end)
        )
        return Decoder(self.tags, transitions, start, end, temperature)


def token_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy without transitions: -Σ_t log Σ_{allowed y} softmax(scores_t)_y."""
    return (scores.logsumexp(-1) - scores.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()
