"""ELMo (Peters et al. 2018): a character network under two stacks of projected LSTMs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from laminer.features.encoder_text import ElmoText
from laminer.layers.encoders.encoder import Encoder

State = tuple[Tensor, Tensor]  # output and cell


class TokenEncoder(nn.Module):
    """Convolutions over all positions, padding included; max; highways; a projection.

    With `n_words`, the word's own embedding is projected too (Che et al. 2018).
    """

    def __init__(
        self,
        *,
        n_characters: int,
        character_width: int,
        filters: Sequence[Sequence[int]],
        n_highways: int,
        width: int,
        activation: str,
        n_words: int = 0,
        word_width: int = 0,
    ) -> None:
        super().__init__()
        n_filters = sum(count for _, count in filters)
        self.embedding = nn.Embedding(n_characters, character_width)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(character_width, n, size) for size, n in filters
        )
        self.activation = {"relu": nn.ReLU, "tanh": nn.Tanh}[activation]()
        self.transforms = nn.ModuleList(nn.Linear(n_filters, n_filters) for _ in range(n_highways))
        self.gates = nn.ModuleList(nn.Linear(n_filters, n_filters) for _ in range(n_highways))
        self.words = nn.Embedding(n_words, word_width) if n_words else None
        self.projection = nn.Linear(word_width + n_filters, width)

    def forward(self, spellings: Tensor, words: Tensor | None = None) -> Tensor:
        """spellings [tokens, characters] and words [tokens] -> [tokens, width]"""
        embedded = self.embedding(spellings).transpose(1, 2)
        pooled = [convolution(embedded).amax(dim=2) for convolution in self.convolutions]
        states = self.activation(torch.cat(pooled, dim=1))
        for transform, gate in zip(self.transforms, self.gates, strict=True):
            share = gate(states).sigmoid()
            states = share * transform(states).relu() + (1 - share) * states
        if self.words is not None:
            states = torch.cat([self.words(words), states], dim=1)
        return self.projection(states)


class ProjectedLSTM(nn.Module):
    """c = clip(σ(f + 1) c + σ(i) tanh(g)), h = clip(P (σ(o) tanh(c))); torch's LSTM cannot clip."""

    def __init__(self, *, width: int, cell_width: int, cell_clip: float, output_clip: float):
        super().__init__()
        self.from_input = nn.Linear(width, 4 * cell_width)
        self.from_output = nn.Linear(width, 4 * cell_width, bias=False)
        self.projection = nn.Linear(cell_width, width, bias=False)
        self.cell_clip, self.output_clip = cell_clip, output_clip

    def forward(self, inputs: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """inputs [steps, sentences, width] -> outputs like them, and the last state"""
        gates = self.from_input(inputs)
        if state is None:
            cell = inputs.new_zeros(inputs.shape[1], self.projection.in_features)
            state = torch.zeros_like(inputs[0]), cell
        return self._run(gates, state)

    def _run(self, gates: Tensor, state: State) -> tuple[Tensor, State]:
        outputs = []
        for step_gates in gates.unbind():
            state = self._step(state, step_gates)
            outputs.append(state[0])
        return torch.stack(outputs), state

    def _step(self, state: State, gates: Tensor) -> State:
        output, cell = state
        entering, candidate, forget, leaving = (gates + self.from_output(output)).chunk(4, dim=1)
        cell = (forget + 1).sigmoid() * cell + entering.sigmoid() * candidate.tanh()
        cell = cell.clamp(-self.cell_clip, self.cell_clip)
        output = self.projection(leaving.sigmoid() * cell.tanh())
        return output.clamp(-self.output_clip, self.output_clip), cell


class LSTMStack(nn.Module):
    """One direction. With skip connections, each layer after the first adds its input."""

    def __init__(self, layers: Sequence[ProjectedLSTM], *, use_skip_connections: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.use_skip_connections = use_skip_connections

    def forward(
        self, inputs: Tensor, states: Sequence[State] | None = None
    ) -> tuple[Tensor, list[State]]:
        """[steps, sentences, width] -> [steps, sentences, 1 + layers, width], the input first"""
        levels, last_states = [inputs], []
        for index, layer in enumerate(self.layers):
            outputs, state = layer(levels[-1], states[index] if states else None)
            levels.append(outputs + levels[-1] if index and self.use_skip_connections else outputs)
            last_states.append(state)
        return torch.stack(levels, dim=2), last_states


def build_stacks(options: Mapping[str, Any], *, use_skip_connections: bool) -> list[LSTMStack]:
    """Both directions, from the options that both file formats share. A clip of 0 means none."""

    def layer() -> ProjectedLSTM:
        return ProjectedLSTM(
            width=options["projection_dim"],
            cell_width=options["dim"],
            cell_clip=float(options["cell_clip"] or math.inf),
            output_clip=float(options["proj_clip"] or math.inf),
        )

    stacks = [[layer() for _ in range(options["n_layers"])] for _ in range(2)]
    return [LSTMStack(layers, use_skip_connections=use_skip_connections) for layers in stacks]


class Elmo(Encoder):
    """Each sentence starts from a zero state, so no text depends on what was read before it."""

    def __init__(self, text: ElmoText, tokens: TokenEncoder, stacks: Sequence[LSTMStack]) -> None:
        super().__init__()
        self.text, self.tokens, self.stacks = text, tokens, nn.ModuleList(stacks)
        self.n_outputs = 1 + len(stacks[0].layers)
        self.width = 2 * tokens.projection.out_features
        self.free_axes = {
            "spellings": (0,),
            "words": (0,),
            "forward": (0, 1),
            "backward": (0, 1),
            "forward_slots": (0,),
            "backward_slots": (0,),
        }

    def forward(self, window: Mapping[str, Tensor]) -> Tensor:
        tokens = self.tokens(window["spellings"], window.get("words"))
        halves = []
        for direction, stack in zip(("forward", "backward"), self.stacks, strict=True):
            levels, _ = stack(nn.functional.embedding(window[direction], tokens))
            halves.append(levels.flatten(0, 1).index_select(0, window[f"{direction}_slots"]))
        return torch.cat(halves, dim=2)
