"""The `collabonet` preset (Yoon et al. 2019): a model per corpus, each helped by the others.

Each model has its own layer of tags, and so its own CRF. A target reads, beside its words, the
element-wise maximum of its collaborators' BiLSTM states, each times a learned scalar. They are
fixed meanwhile, and read zeros in that place themselves.
"""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.dropout import Dropout
from laminer.layers.recurrent.birnn import BiRNN
from laminer.layers.tag_scores import TagScores
from laminer.layers.tuned_vectors import TunedVectors
from laminer.models.network import Scores, Task, Tensors
from laminer.models.sentence_lstm import SentenceNetwork, read_sentences
from laminer.settings.baselines import CollaboNetSettings


class SingleTaskModel(nn.Module):
    def __init__(self, settings: CollaboNetSettings, task: Task, evidence_width: int) -> None:
        super().__init__()
        self.vectors = TunedVectors(task.vocabulary, scale=settings.vector_scale)
        self.characters = CharacterEmbedding(task.vocabulary, width=settings.character_width)
        self.cnns = nn.ModuleList(
            CharacterCNN(
                character_width=settings.character_width,
                n_filters=settings.n_character_filters,
                window=window,
            )
            for window in (3, 5, 7)
        )
        self.character_dropout = Dropout(settings.character_dropout)
        self.word_width = self.vectors.width + 3 * settings.n_character_filters
        width = 2 * settings.sentence_width
        self.lstm = BiRNN("LSTM", input_width=self.word_width + evidence_width + width, width=width)
        self.dropout = Dropout(settings.dropout)
        self.scores = TagScores(width, task.tags, 1, settings.pairwise_crf)
        self.trust = nn.Parameter(torch.ones(task.n_layers - 1, 1, 1))  # α

    def encode_words(self, words: Tensors) -> Tensor:
        embedded = self.characters(words["characters"])
        spelled = torch.cat([cnn(*embedded) for cnn in self.cnns], dim=1).relu()
        return torch.cat([self.vectors(words), self.character_dropout(spelled)], dim=1)

    def forward(self, inputs: Tensor, advice: Tensor | None, tokens: Tensors) -> Tensor:
        if advice is None:
            advice = inputs.new_zeros(inputs.shape[0], self.lstm.width)
        return read_sentences(self.lstm, torch.cat([inputs, advice], dim=1), tokens)


class CollaboNet(SentenceNetwork):
    collaborating: Tensor

    def __init__(self, settings: CollaboNetSettings, task: Task) -> None:
        super().__init__(settings, task)
        width = sum(self.evidence_widths)
        self.parts = [SingleTaskModel(settings, task, width) for _ in range(task.n_layers)]
        self.models = nn.ModuleList(self.parts)
        self.n_tags, self._solo_share = len(task.tags), settings.solo_share
        self._targets: Collection[int] = range(task.n_layers)
        self.register_buffer("collaborating", torch.tensor(True))

    def begin_step(self, layers: Collection[int], done: float) -> None:
        self._targets = layers
        self.collaborating.fill_(done >= self._solo_share)
        self.train()
        for index, model in enumerate(self.parts):
            model.train(index in layers)

    def _collaborates(self) -> bool:
        return bool(self.collaborating)

    def _learning(self, index: int) -> torch.set_grad_enabled:
        return torch.set_grad_enabled(torch.is_grad_enabled() and index in self._targets)

    def encode_words(self, words: Tensors) -> Tensor:
        states = []
        for index, model in enumerate(self.parts):
            with self._learning(index):
                states.append(model.encode_words(words))
        return torch.cat(states, dim=1)

    def read_context(self, word_states: Tensor, tokens: Tensors) -> Scores:
        inputs = [self.token_inputs(own, tokens) for own in word_states.chunk(len(self.parts), 1)]
        alone = {}
        with torch.no_grad():
            for index, model in enumerate(self.parts):
                if self._collaborates() and any(target != index for target in self._targets):
                    alone[index] = model(inputs[index], None, tokens)
        layers = []
        for index, model in enumerate(self.parts):
            if index not in self._targets:  # its layer has no loss in this step
                layers.append(word_states.new_zeros(len(inputs[0]), *model.scores.shape))
                continue
            advice = None
            if others := [states for other, states in alone.items() if other != index]:
                advice = (model.trust * torch.stack(others)).max(dim=0).values
            layers.append(model.scores(model.dropout(model(inputs[index], advice, tokens))))
        scores = torch.cat(layers, dim=1)
        return scores, [(1.0, scores[..., : self.n_tags])]
