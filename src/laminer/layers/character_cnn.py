"""Local character-level features (AMFF, eq. 7-8)."""

from torch import Tensor, nn

from laminer.features.vocabulary import PADDING


class CharacterCNN(nn.Module):
    """h = max over a word's characters of Conv(Mask(x)), with filters three characters wide."""

    def __init__(self, *, n_characters: int, character_width: int, n_filters: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(n_characters, character_width, padding_idx=PADDING)
        self.convolution = nn.Conv1d(character_width, n_filters, kernel_size=3, padding=1)
        self.width = n_filters

    def forward(self, characters: Tensor) -> Tensor:
        """[words, characters] -> [words, width]"""
        responses = self.convolution(self.embedding(characters).transpose(1, 2))
        return (responses - 1e4 * (characters == PADDING)[:, None]).max(dim=2).values
