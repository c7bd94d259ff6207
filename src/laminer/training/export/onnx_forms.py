"""For the time of an export, some modules become subclasses that compute the same another way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from laminer.layers.attention.document_memory import DocumentMemory
from laminer.models.collabonet import CollaboNet
from laminer.models.fast import FastNetwork
from laminer.models.network import Tensors
from laminer.training.export.onnx_rnns import (
    OnnxBiRNN,
    OnnxCharacterLM,
    OnnxLaneLSTM,
    OnnxProjectedLSTM,
)


class _OnnxFastNetwork(FastNetwork):
    sentence_lstm: OnnxLaneLSTM
    _reads_spacing: bool

    def note_constants(self) -> None:
        self._reads_spacing = bool(self.spacing.weight.any())

    def _read_sentences(self, word_states: Tensor, tokens: Tensors) -> tuple[Tensor, Tensor]:
        terms = [(self.spacing.weight, tokens["spacing"])] if self._reads_spacing else []
        terms.append((word_states, tokens["word_ids"]))
        if self.evidence_widths:
            inputs = self._token_inputs(word_states, tokens)
            terms = [(inputs, torch.arange(inputs.shape[0]))]
        # Three linear layers read the BiLSTM, in one product.
        heads = (self.memory.value, self.memory.gate, self.sentence_scores)
        weight = torch.cat([head.weight for head in heads])
        read = self.sentence_lstm.read_sums(terms, tokens["lanes"], tokens["slots"], weight)
        read = read + torch.cat([head.bias for head in heads])
        values, gates, scores = read.split([head.out_features for head in heads], dim=1)
        recalled = self.memory.recall(values, gates, tokens["mentions"])
        return scores.unflatten(1, self.sentence_scores.shape), recalled


class _OnnxDocumentMemory(DocumentMemory):
    def _totals(self, rows: Tensor, groups: Tensor) -> Tensor:
        """From a running sum over sorted rows, which ONNX Runtime does much faster than a scatter.

        In double precision, what else the batch holds does not show in the differences.
        """
        counts = torch.zeros_like(groups).scatter_add(0, groups, torch.ones_like(groups))
        # One more row leads, so that the first group has a sum before it.
        ends = nn.functional.pad(counts.cumsum(0), (1, 0))
        ordered = rows.index_select(0, nn.functional.pad(groups.argsort(), (1, 0))).double()
        running = ordered.cumsum(0).index_select(0, ends)
        return (running[1:] - running[:-1]).float().index_select(0, groups)


class _OnnxCollaboNet(CollaboNet):
    _has_collaborated: bool

    def note_constants(self) -> None:
        self._has_collaborated = bool(self.collaborating)

    def _collaborates(self) -> bool:
        return self._has_collaborated


_FORMS: dict[Any, Any] = {
    form.__base__: form
    for form in (
        OnnxBiRNN,
        OnnxCharacterLM,
        OnnxLaneLSTM,
        OnnxProjectedLSTM,
        _OnnxCollaboNet,
        _OnnxDocumentMemory,
        _OnnxFastNetwork,
    )
}


@contextmanager
def onnx_forms(root: nn.Module) -> Iterator[None]:
    """Tracing hides the weights' values, so a form that depends on any notes them first."""
    changed = [(module, type(module)) for module in root.modules() if type(module) in _FORMS]
    try:
        for module, kind in changed:
            module.__class__ = _FORMS[kind]
            getattr(module, "note_constants", lambda: None)()
        yield
    finally:
        for module, kind in changed:
            module.__class__ = kind
