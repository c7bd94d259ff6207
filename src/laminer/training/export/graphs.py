"""From the trained network to ONNX graphs."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import onnxscript.optimizer
import torch
from torch import Tensor, nn

from laminer.errors import LaminerError
from laminer.features.batches import make_batch
from laminer.features.passages import Passage
from laminer.features.vocabulary import Vocabulary
from laminer.layers.encoders import Encoder
from laminer.layers.notes import taking_notes
from laminer.layers.tensors import to_tensors
from laminer.models.network import Network, Tensors
from laminer.store.manifest import Graph
from laminer.text.tokens import TokenizerSettings, split_text
from laminer.training.export.control_flow import make_branches, make_scans
from laminer.training.export.onnx_forms import onnx_forms

_OPSET = 20
_GRIDS = ("lanes", "rows", "passages")  # the arrays of a batch with two free axes


class _Stage(nn.Module):
    """One stage of a network, as a module with positional inputs."""

    def __init__(self, network: nn.Module, run: Callable[[Tensors], Tensor], names: list[str]):
        super().__init__()
        self.network, self.run, self.names = network, run, names

    def outputs(self, *inputs: Tensor) -> dict[str, Tensor]:
        """The result under "", then what the layers noted."""
        with taking_notes() as notes:
            result = self.run(dict(zip(self.names, inputs, strict=True)))
        return {"": result} | notes

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.outputs(*inputs).values())


def export_graphs(
    network: Network, vocabulary: Vocabulary, encoder: Encoder | None
) -> dict[str, tuple[Graph, bytes]]:
    """Everything is on the CPU."""
    cpu = torch.device("cpu")
    passages = [_sample()] * 3
    batch = make_batch(passages, network.window_settings, network.lexicon)
    arrays = to_tensors(vocabulary.encode(batch.words) | batch.tokens, cpu)
    with torch.no_grad():
        arrays["word_states"] = network.eval().encode_words(arrays)
    context_inputs = ["word_states", *network.context_inputs]
    context_inputs += ["matches"] if network.lexicon else []
    graphs = {}
    if encoder is not None:
        graphs["encoder"] = export_encoder(encoder)
        arrays["encoded"] = torch.zeros(len(arrays["word_ids"]), encoder.n_outputs, encoder.width)
        context_inputs.append("encoded")

    free_axes: dict[str, Sequence[int]] = {
        name: (0, 1) if name in _GRIDS else (0,) for name in arrays
    }
    free_axes["characters"] = (0, 1) if network.spells_any_length else (0,)
    words = _Stage(network, network.encode_words, list(network.word_inputs))
    context = _Stage(
        network, lambda given: network.read_context(given["word_states"], given)[0], context_inputs
    )
    return graphs | {
        "word": _export(words, arrays, free_axes, "word", "word_states"),
        "context": _export(context, arrays, free_axes, "context", "emissions"),
    }


def export_encoder(encoder: Encoder) -> tuple[Graph, bytes]:
    window = to_tensors(next(encoder.text.windows(_sample())), torch.device("cpu"))
    stage = _Stage(encoder, encoder.__call__, list(window))
    return _export(stage, window, encoder.free_axes, "encoder", "encoded")


def _sample() -> Passage:
    """Each free axis of its arrays is above 1, or it would be fixed."""
    return Passage.of(split_text("A b c d. E f a", TokenizerSettings()))


def _export(
    stage: _Stage, sample: Tensors, free_axes: Mapping[str, Sequence[int]], name: str, output: str
) -> tuple[Graph, bytes]:
    shapes = tuple(dict.fromkeys(free_axes[key], torch.export.Dim.DYNAMIC) for key in stage.names)
    inputs = tuple(sample[key] for key in stage.names)
    with torch.no_grad():
        _, *explanations = stage.eval().outputs(*inputs)
    with _quiet(), torch.no_grad(), onnx_forms(stage):
        program = torch.onnx.export(
            stage,
            inputs,
            input_names=stage.names,
            output_names=[output, *explanations],
            dynamic_shapes=(shapes,),
            opset_version=_OPSET,
            optimize=False,
            verbose=False,
        )
        assert program is not None
        make_scans(program.model.graph)
        # Weights that were rearranged for ONNX become constants, whatever their size.
        onnxscript.optimizer.optimize(
            program.model, input_size_limit=2**30, output_size_limit=2**30
        )
    make_branches(program.model)
    # The exporter notes stack traces, with the paths of this computer.
    for graph in program.model.graphs():
        outputs = (value for node in graph for value in node.outputs)
        for part in (graph, *graph, *graph.inputs, *graph.initializers.values(), *outputs):
            part.metadata_props.clear()
    description = Graph(
        file=f"{name}.onnx", inputs=stage.names, outputs=[output], explanations=explanations
    )
    return description, program.model_proto.SerializeToString()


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
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0]
        raise LaminerError(f"The network cannot be exported to ONNX: {cause}") from error
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
