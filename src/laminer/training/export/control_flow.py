"""Two ways to one result in an exported graph, of which only one is run.

`torch.cond` would trace both with a compiler, slowly. So both are exported as ordinary code before
a placeholder, and `make_branches` then moves what each alone needs into an ONNX `If`.
"""

import onnx_ir as ir
import torch
from torch import Tensor

_DOMAIN, _PLACEHOLDER = "laminer", "Choose"


def choose(condition: Tensor, if_true: Tensor, if_false: Tensor) -> Tensor:
    return torch.onnx.ops.symbolic(
        f"{_DOMAIN}::{_PLACEHOLDER}",
        (condition, if_true, if_false),
        dtype=if_true.dtype,
        shape=if_true.shape,
        version=1,
    )


def make_branches(model: ir.Model) -> None:
    graph = model.graph
    for node in [node for node in graph if node.op_type == _PLACEHOLDER]:
        results = node.inputs[1:]
        parts = [_needed_only_by(node, result, graph) for result in results]
        branches = {}
        for name, part, result in zip(("then_branch", "else_branch"), parts, results, strict=True):
            graph.remove(part)
            assert result is not None
            branches[name] = ir.Graph([], [result], nodes=part, name=f"{node.name}_{name}")
        node.resize_inputs(1)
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
