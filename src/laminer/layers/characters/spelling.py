"""Hand-made features of a word's spelling, from the ids of its characters."""

import unicodedata

import torch
from torch import Tensor, nn

from laminer.features.vocabulary import N_RESERVED_CHARACTERS, PADDING, WORD_EDGE, Vocabulary

OTHER, UPPER, LOWER, PUNCTUATION, DIGIT = range(5)
N_CASES = 5
_PRIME = 2_147_483_647


class CharacterKinds(nn.Module):
    table: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        kinds = [OTHER] * N_RESERVED_CHARACTERS + [_kind(c) for c in vocabulary.characters]
        self.register_buffer("table", torch.tensor(kinds), persistent=False)

    def forward(self, characters: Tensor) -> Tensor:
        """[words, characters] -> the same"""
        return self.table[characters]


def _kind(character: str) -> int:
    if character.isupper() or character.islower():
        return UPPER if character.isupper() else LOWER
    return {"P": PUNCTUATION, "N": DIGIT}.get(unicodedata.category(character)[0], OTHER)


def letter_case(kinds: Tensor) -> Tensor:
    """[words]: no letters, lower case, capitals, an initial capital, or mixed."""
    n_upper, has_lower = (kinds == UPPER).sum(dim=1), (kinds == LOWER).sum(dim=1) > 0
    both = torch.where((n_upper == 1) & (kinds[:, 1] == UPPER), 3, 4)
    return torch.where(n_upper == 0, has_lower.long(), torch.where(has_lower, both, 2))


def spelling_hashes(characters: Tensor, kinds: Tensor) -> Tensor:
    """[words, 12]: Huang et al.'s features, each as a number that stands for its value.

    They are the case with which kinds of character occur, prefixes and suffixes of 2 to 5, the
    letters alone, the pattern (Aa0), and the pattern with repeats left out.
    """
    is_own = (characters != PADDING) & (characters != WORD_EDGE)
    place = torch.arange(characters.shape[1], device=characters.device)
    from_end = is_own.sum(dim=1, keepdim=True) - place
    is_letter = (kinds == UPPER) | (kinds == LOWER)
    pattern = torch.where(is_letter | (kinds == DIGIT), kinds, characters + DIGIT + 1)
    is_new = pattern != nn.functional.pad(pattern[:, :-1], (1, 0))
    flags = letter_case(kinds)
    for kind in (DIGIT, PUNCTUATION):
        flags = 2 * flags + ((kinds == kind).sum(dim=1) > 0)
    chosen = [(characters, is_own & (place <= n)) for n in range(2, 6)]
    chosen += [(characters, is_own & (from_end < n)) for n in range(2, 6)]
    chosen += [(characters, is_letter), (pattern, is_own), (pattern, is_own & is_new)]
    values, masks = (torch.stack(part, dim=1) for part in zip(*chosen, strict=True))
    # A polynomial in the kept values, each at its place among those kept
    powers = [pow(1_000_003, n, _PRIME) for n in range(characters.shape[1] + 1)]
    weights = torch.tensor(powers, device=characters.device)[masks.long().cumsum(dim=2)]
    return torch.cat([flags[:, None], (values * weights * masks).sum(dim=2) % _PRIME], dim=1)
