"""A language model's graph with its large matrix products in 8-bit integers.

Activations are rounded by their range in one window. Windows run one at a time, so a text's
scores do not depend on the texts beside it.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import onnx
from onnx import helper, numpy_helper

from laminer.backends.onnx import open_session
from laminer.features.quantization import Floats
from laminer.features.vectors import Arrays

_MIN_WEIGHTS = 100_000
# A few channels of a transformer's activations dwarf the rest. Dividing each by a power of its
# range, and multiplying the weights' row by the same, shares that out (Xiao et al. 2023).
_SMOOTHING = 0.6


def with_int8_products(graph: bytes, windows: Iterable[Arrays]) -> bytes | None:
    """`windows` are typical inputs. None if the graph has no large product."""
    model = onnx.load_from_string(graph)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def is_large(node: onnx.NodeProto) -> bool:
        if node.op_type != "MatMul" or node.input[1] not in constants:
            return False
        shape = constants[node.input[1]].dims
        return len(shape) == 2 and shape[0] % 2 == 0 and shape[0] * shape[1] >= _MIN_WEIGHTS

    def is_large_table(node: onnx.NodeProto) -> bool:
        table = constants.get(node.input[0]) if node.op_type == "Gather" else None
        by_row = not any(attribute.i for attribute in node.attribute)
        return table is not None and by_row and math.prod(table.dims) >= 10 * _MIN_WEIGHTS

    sources = list(dict.fromkeys(node.input[0] for node in model.graph.node if is_large(node)))
    if not sources:
        return None
    divisors = {name: top**_SMOOTHING for name, top in _ranges(model, sources, windows).items()}
    nodes: list[onnx.NodeProto] = []
    added: Arrays = {}

    def add(op: str, inputs: list[str], *outputs: str, **attributes: int) -> None:
        nodes.append(helper.make_node(op, inputs, outputs, None, None, None, None, **attributes))

    for node in model.graph.node:
        if is_large_table(node):  # half the size on disk and in memory
            table, y = node.input[0], node.output[0]
            added[f"{table}/half"] = numpy_helper.to_array(constants[table]).astype(np.float16)
            add("Gather", [f"{table}/half", node.input[1]], f"{y}/half")
            add("Cast", [f"{y}/half"], y, to=onnx.TensorProto.FLOAT)
            continue
        if not is_large(node):
            nodes.append(node)
            continue
        x, y = node.input[0], node.output[0]
        if f"{x}/factors" not in added:
            added[f"{x}/factors"] = 1 / divisors[x]
            add("Mul", [x, f"{x}/factors"], f"{x}/even")
            add("DynamicQuantizeLinear", [f"{x}/even"], f"{x}/codes", f"{x}/step", f"{x}/zero")
        weights = numpy_helper.to_array(constants[node.input[1]]) * divisors[x][:, None]
        added[f"{y}/weights"], added[f"{y}/steps"] = _round_columns(weights)
        add("MatMulInteger", [f"{x}/codes", f"{y}/weights", f"{x}/zero"], f"{y}/sums")
        add("Cast", [f"{y}/sums"], f"{y}/floats", to=onnx.TensorProto.FLOAT)
        add("Mul", [f"{x}/step", f"{y}/steps"], f"{y}/scales")
        add("Mul", [f"{y}/floats", f"{y}/scales"], y)

    used = set(_inputs(nodes))
    kept = [tensor for name, tensor in constants.items() if name in used]
    kept += [numpy_helper.from_array(array, name) for name, array in added.items()]
    old = model.graph
    model.graph.CopyFrom(helper.make_graph(nodes, old.name, old.input, old.output, kept))
    return model.SerializeToString()


def _inputs(nodes: Iterable[onnx.NodeProto]) -> Iterator[str]:
    """Also those within loops, such as ELMo's, which use the outer graph's weights."""
    for node in nodes:
        yield from node.input
        for attribute in node.attribute:
            yield from _inputs(attribute.g.node)


def _ranges(model: onnx.ModelProto, names: list[str], windows: Iterable[Arrays]) -> Arrays:
    """Each channel's greatest magnitude in the named values."""
    n_outputs = len(model.graph.output)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = open_session(model.SerializeToString(), threads=None)
    del model.graph.output[n_outputs:]
    tops = [
        [np.abs(x).reshape(-1, x.shape[-1]).max(axis=0) for x in session.run(names, window)]
        for window in windows
    ]
    ranges = (np.max(top, axis=0) for top in zip(*tops, strict=True))
    # A channel that was quiet in these few windows may not be in others.
    return {
        name: np.maximum(top, np.median(top) + 1e-6)
        for name, top in zip(names, ranges, strict=True)
    }


def _round_columns(weights: Floats) -> tuple[np.ndarray, Floats]:
    """Codes [inputs, outputs] and each column's step.

    Without VNNI, x86 adds two neighbouring products in 16 bits. That cannot overflow if the two
    codes sum to at most 128.
    """
    pairs = np.abs(weights[0::2] + weights[1::2]).max(axis=0)
    steps = np.maximum(np.maximum(pairs, np.abs(weights).max(axis=0)), 1e-12) / 127
    return np.round(weights / steps).astype(np.int8), steps
