"""Contextual string embeddings (Akbik et al. 2018): two language models over characters."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from laminer.features.encoder_text import CharacterText
from laminer.layers.encoders.encoder import Encoder


class CharacterLM(nn.Module):
    """One direction. The parts have Flair's names, so its weights load as they are."""

    def __init__(
        self,
        *,
        n_characters: int,
        character_width: int,
        width: int,
        n_layers: int,
        output_width: int | None = None,
        kind: str = "LSTM",
    ) -> None:
        super().__init__()
        self.kind, self.width = kind, output_width or width
        self.encoder = nn.Embedding(n_characters, character_width)
        self.rnn = {"LSTM": nn.LSTM, "GRU": nn.GRU}[kind](character_width, width, n_layers)
        self.proj = nn.Linear(width, output_width) if output_width else nn.Identity()

    def forward(self, characters: Tensor, state: Any = None) -> tuple[Tensor, Any]:
        """[steps, sequences] -> [steps, sequences, width], and the last state"""
        states, state = self._run(self.encoder(characters), state)
        return self.proj(states), state

    def _run(self, steps: Tensor, state: Any) -> tuple[Tensor, Any]:
        with torch.autocast(steps.device.type, enabled=False):
            return self.rnn(steps, state)


class ContextualStrings(Encoder):
    """A word's vector is each model's output at the space after it, in its order of reading."""

    n_outputs = 1

    def __init__(self, text: CharacterText, forward: CharacterLM, backward: CharacterLM) -> None:
        super().__init__()
        self.text, self.models = text, nn.ModuleDict({"ahead": forward, "back": backward})
        self.width = forward.width + backward.width
        self.free_axes = {
            "forward": (0, 1),
            "backward": (0, 1),
            "forward_slots": (0,),
            "backward_slots": (0,),
        }

    def forward(self, window: Mapping[str, Tensor]) -> Tensor:
        halves = [
            model(window[direction])[0].flatten(0, 1).index_select(0, window[f"{direction}_slots"])
            for direction, model in zip(("forward", "backward"), self.models.values(), strict=True)
        ]
        return torch.cat(halves, dim=1)[:, None]
