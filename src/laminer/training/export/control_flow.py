"""Branches and loops in an exported graph.

PyTorch's own operators for them are private, and trace with a slow compiler. So each is exported
as ordinary code around placeholders, and that code is then moved into an ONNX `If` or `Scan`.
"""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import onnx_ir as ir
import torch
from torch import Tensor

State = tuple[Tensor, Tensor]

_DOMAIN = "laminer"
_serials = count()  # so that no two placeholders are merged as equal


def _placeholder(kind: str, inputs: Sequence[Tensor], like: Tensor, shape: Sequence[int]) -> Tensor:
    attributes: dict[str, Any] = {"serial": next(_serials)}
    return torch.onnx.ops.symbolic(
        f"{_DOMAIN}::{kind}", inputs, attributes, dtype=like.dtype, shape=shape, version=1
    )


def _placeholders(graph: ir.Graph, kind: str) -> list[ir.Node]:
    return [node for node in graph if (node.domain, node.op_type) == (_DOMAIN, kind)]


def choose(condition: Tensor, if_true: Tensor, if_false: Tensor) -> Tensor:
    """Only the chosen one is computed."""
    return _placeholder("Choose", (condition, if_true, if_false), if_true, if_true.shape)


def scan(step: Callable[..., State], initial: State, sequences: Sequence[Tensor]) -> Tensor:
    """state = step(state, *items) along the sequences' first axis. Stacks the first parts."""
    state = [_placeholder("Entry", [part], part, part.shape) for part in initial]
    items = [_placeholder("Entry", [whole], whole, whole.shape[1:]) for whole in sequences]
    output, cell = step(tuple(state), *items)
    shape = (sequences[0].shape[0], *output.shape)
    return _placeholder("Exit", [*state, *items, output, cell], output, shape)


def make_scans(graph: ir.Graph) -> None:
    for end in _placeholders(graph, "Exit"):
        *entries, output, cell = (value for value in end.inputs if value is not None)
        starts = [node for value in entries if (node := value.producer())]
        inside, body = set(entries), []
        for node in graph:
            if node is not end and inside.intersection(node.inputs):
                inside.update(node.outputs)
                body.append(node)
        inputs = [ir.val(f"{entry.name}_step", entry.dtype, entry.shape) for entry in entries]
        ir.convenience.replace_all_uses_with(entries, inputs)
        graph.remove(body)
        stacked = ir.val(f"{output.name}_stacked", output.dtype, output.shape)
        body.append(ir.node("Identity", [output], outputs=[stacked]))
        steps = ir.Graph(inputs, [output, cell, stacked], nodes=body, name=f"{end.name}_body")
        attributes: dict[str, Any] = {"body": steps, "num_scan_inputs": len(entries) - 2}
        loop = ir.node("Scan", [start.inputs[0] for start in starts], attributes, num_outputs=3)
        ir.convenience.replace_nodes_and_values(
            graph, end, [end, *starts], [loop], end.outputs, loop.outputs[2:]
        )


def make_branches(model: ir.Model) -> None:
    graph = model.graph
    for node in _placeholders(graph, "Choose"):
        results = node.inputs[1:]
        parts = [_needed_only_by(node, result, graph) for result in results]
        branches = {}
        for name, part, result in zip(("then_branch", "else_branch"), parts, results, strict=True):
            graph.remove(part)
            assert result is not None
            branches[name] = ir.Graph([], [result], nodes=part, name=f"{node.name}_{name}")
        node.resize_inputs(1)
        node.attributes.clear()
        node.domain, node.op_type = "", "If"
        for name, branch in branches.items():
            node.attributes.add(ir.AttrGraph(name, branch))
    model.opset_imports.pop(_DOMAIN, None)


def _needed_only_by(user: ir.Node, result: ir.Value | None, graph: ir.Graph) -> list[ir.Node]:
    """In the graph's order. A use within a scan's body counts as a use by the scan."""
    outermost = {
        inner: node
        for node in graph
        for attribute in node.attributes.values()
        if attribute.type == ir.AttributeType.GRAPH
        for inner in attribute.value.all_nodes()
    }
    own: list[ir.Node] = []
    for node in reversed(graph):
        uses = [
            (value, outermost.get(use, use)) for value in node.outputs for use in value.consumers()
        ]
        is_output = any(value.is_graph_output() for value in node.outputs)
        if uses and not is_output and all(u in own or (u is user and v is result) for v, u in uses):
            own.append(node)
    return own[::-1]
