"""From the trained network to ONNX graphs, and the check that they compute the same."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np
import onnxscript.optimizer
import torch
from torch import Tensor, nn

from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.features.batches import make_batch
from laminer.features.passages import Passage, batched
from laminer.features.vocabulary import Vocabulary
from laminer.models.network import Network, Tensors
from laminer.tagging.folder import Graph
from laminer.tagging.tagger import PASSAGE_TOKENS, Scorer
from laminer.text.tokens import TokenRule, split_text, tokenize
from laminer.training.network_scorer import to_tensors

_OPSET = 18
_TOLERANCE = 2e-3
_CHECKED_BATCHES = 25


class _Stage(nn.Module):
    """One stage of a network, as a module with positional inputs."""

    def __init__(self, network: Network, run: Callable[[Tensors], Tensor], names: list[str]):
        super().__init__()
        self.network, self.run, self.names = network, run, names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.run(dict(zip(self.names, inputs, strict=True)))


def export_graphs(network: Network, vocabulary: Vocabulary) -> dict[str, tuple[Graph, bytes]]:
    """`network` is on the CPU. Every axis of the sample is above 1, or it would be fixed."""
    network.eval()
    passages = [Passage.of(split_text("A b c d. E f a", TokenRule()))] * 3
    batch = make_batch(passages, vocabulary.encode, row_tokens=16)
    arrays = to_tensors(batch.words | batch.tokens, torch.device("cpu"))
    with torch.no_grad():
        arrays["word_states"] = network.encode_words(arrays)

    def export(
        name: str, run: Callable[[Tensors], Tensor], inputs: list[str], output: str
    ) -> tuple[Graph, bytes]:
        free = torch.export.Dim.DYNAMIC
        shapes = tuple({0: free, 1: free} if key == "lanes" else {0: free} for key in inputs)
        with _quiet():
            program = torch.onnx.export(
                _Stage(network, run, inputs).eval(),
                tuple(arrays[key] for key in inputs),
                input_names=inputs,
                output_names=[output],
                dynamic_shapes=(shapes,),
                opset_version=_OPSET,
                verbose=False,
            )
            assert program is not None
            # Weights that were rearranged for ONNX become constants, whatever their size.
            onnxscript.optimizer.optimize(
                program.model, input_size_limit=2**30, output_size_limit=2**30
            )
        model = program.model_proto
        # The exporter notes stack traces, with the paths of this computer.
        graph = model.graph
        for part in (graph, *graph.node, *graph.input, *graph.value_info, *graph.initializer):
            part.ClearField("metadata_props")
        description = Graph(file=f"{name}.onnx", inputs=inputs, outputs=[output])
        return description, model.SerializeToString()

    return {
        "word": export("word", network.encode_words, list(network.word_inputs), "word_states"),
        "context": export(
            "context",
            lambda inputs: network.read_context(inputs["word_states"], inputs)[0],
            ["word_states", *network.context_inputs],
            "emissions",
        ),
    }


def check_export(
    trained: Scorer, exported: Scorer, documents: Sequence[Document], rule: TokenRule
) -> None:
    wholes = (Passage.of(tokenize(document, rule)) for document in documents)
    passages = (
        whole.part(window.read_start, window.read_end)
        for whole in wholes
        for window in whole.windows(PASSAGE_TOKENS)
    )
    for batch in islice(batched(passages, len, PASSAGE_TOKENS), _CHECKED_BATCHES):
        expected = trained(batch)
        difference = np.abs(exported(batch) - expected).max()
        if not difference <= _TOLERANCE * max(1.0, np.abs(expected).max()):
            raise LaminerError(
                f"The exported model's tag scores differ from the trained network's by "
                f"{difference:.3g}, so it was not saved. Upgrade torch, onnxscript and "
                "onnxruntime, then repeat the command with --resume."
            )


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter's remarks are about its own internals; `check_export` judges the result."""
    loggers = [logging.getLogger(name) for name in ("torch.onnx", "onnxscript", "onnx_ir")]
    levels = [logger.level for logger in loggers]
    try:
        for logger in loggers:
            logger.setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
