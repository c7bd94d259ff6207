"""Characters as vectors."""

from torch import Tensor, nn

from laminer.features.vocabulary import N_RESERVED_CHARACTERS, PADDING, Vocabulary


class CharacterEmbedding(nn.Module):
    def __init__(self, vocabulary: Vocabulary, *, width: int) -> None:
        super().__init__()
        n_characters = N_RESERVED_CHARACTERS + len(vocabulary.characters)
        self.embedding = nn.Embedding(n_characters, width, padding_idx=PADDING)

    def forward(self, characters: Tensor) -> tuple[Tensor, Tensor]:
        """[words, characters] -> vectors that are zero for padding, and the mask of the others"""
        return self.embedding(characters), characters != PADDING
