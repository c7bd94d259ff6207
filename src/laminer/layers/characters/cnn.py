"""Local character-level features (AMFF, eq. 7-8)."""

import torch
from torch import Tensor, nn

from laminer.features.vocabulary import PADDING
from laminer.layers.precision import large_product

_PLACE_BITS = 31  # a word has fewer places than this


class CharacterCNN(nn.Module):
    """h = max over a word's characters of Conv(Mask(x)), with filters `window` characters wide."""

    def __init__(self, *, character_width: int, n_filters: int, window: int = 3) -> None:
        super().__init__()
        # On a CPU a linear layer over windows trains faster than Conv1d.
        self.convolution = nn.Linear(window * character_width, n_filters)
        self.width, self.window = n_filters, window

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """embedded [words, characters, character width], zero where mask [words, characters] is
        false -> [words, width]
        """
        padded = nn.functional.pad(embedded, (0, 0, self.window // 2, self.window // 2))
        shifted = [padded[:, first : first + embedded.shape[1]] for first in range(self.window)]
        responses = large_product(torch.cat(shifted, dim=2).flatten(0, 1), self.convolution.weight)
        responses = responses.unflatten(0, mask.shape) - 1e4 * ~mask[..., None]
        return responses.max(dim=1).values + self.convolution.bias

    def from_ids(self, ids: Tensor, embeddings: Tensor) -> Tensor:
        """The same from ids [words, characters], several times as fast in training on a CPU.

        A filter's response to a window is a sum of one table entry for each character, and only
        the winning window's entries get a gradient.
        """
        filters = self.convolution.weight.view(self.width, self.window, -1)
        embeddings = embeddings * (torch.arange(len(embeddings)) != PADDING)[:, None]
        table = torch.einsum("ce,fwe->cwf", embeddings, filters).reshape(-1, self.width)
        padded = nn.functional.pad(ids, (self.window // 2, self.window // 2), value=PADDING)
        rows = padded.unfold(1, self.window, 1) * self.window + torch.arange(self.window)
        with torch.no_grad():
            masked = table.detach().clone()
            masked[PADDING * self.window + self.window // 2] = -1e4
            responses = nn.functional.embedding_bag(rows.flatten(0, 1), masked, mode="sum")
            # `argmax` is ten times slower than `amax`, so each number's last bits carry its place.
            bits = responses.view(torch.int32).unflatten(0, ids.shape).bitwise_and_(~_PLACE_BITS)
            bits.bitwise_or_(torch.arange(ids.shape[1], dtype=torch.int32)[:, None])
            places = (bits.view(torch.float32).amax(dim=1).view(torch.int32) & _PLACE_BITS).long()
            winners = rows.mT.gather(2, places[:, None].expand(-1, self.window, -1))
        entries = table.gather(0, winners.flatten(0, 1)).unflatten(0, winners.shape[:2])
        return entries.sum(dim=1) + self.convolution.bias
