"""A model folder may come from anyone. It must not run code or reach files outside itself."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

# The parts of onnx.proto that hold operators and tensors, as field: (number, message). Tagging
# does without the onnx package. Every field is read as repeated, so no value hides behind another.
_ONNX: dict[str, dict[str, tuple[int, str | None]]] = {
    "Model": {"graph": (7, "Graph"), "metadata": (14, "Entry"), "functions": (25, "Function")},
    "Entry": {"key": (1, None)},
    "Function": {"node": (7, "Node"), "attribute_proto": (11, "Attribute")},
    "Graph": {"node": (1, "Node"), "initializer": (5, "Tensor"), "sparse": (15, "Sparse")},
    "Node": {"op_type": (4, None), "attribute": (5, "Attribute"), "domain": (7, None)},
    "Attribute": {
        "t": (5, "Tensor"),
        "g": (6, "Graph"),
        "tensors": (10, "Tensor"),
        "graphs": (11, "Graph"),
        "sparse_tensor": (22, "Sparse"),
        "sparse_tensors": (23, "Sparse"),
    },
    "Sparse": {"values": (1, "Tensor"), "indices": (2, "Tensor")},
    "Tensor": {"external_data": (13, None)},
}
_STANDARD_DOMAINS = {b"", b"ai.onnx"}


def stays_inside(file: Path, folder: Path) -> bool:
    """Whether a file, with all links followed, is its folder's own."""
    home = folder.resolve()
    allowed = [home]
    # The hub's cache is CACHE/models--ORG--NAME/snapshots/COMMIT/. Its files are links to the
    # repository's blobs, which may be links to the cache's. Neither of those may lead elsewhere.
    for snapshots in home.parents:
        if snapshots.name == "snapshots" and snapshots.parent.name.startswith("models--"):
            allowed.append(snapshots.parent / "blobs")
            if _is_hub_cache(snapshots.parent.parent):
                allowed.append(snapshots.parent.parent / "blobs")
            break
    return any(map(file.resolve().is_relative_to, allowed))


def _is_hub_cache(folder: Path) -> bool:
    """An archive can bring a repository's layout with it, but not this mark beside it."""
    return (folder / "blobs" / ".huggingface-shared-blobs").is_file()


def graph_dangers(graph: bytes) -> Iterator[str]:
    """What an ONNX graph asks for beyond arithmetic on its own numbers."""
    if graph[4:8] == b"ORTM":  # ONNX Runtime would read it as another format than this check does
        yield "is in ONNX Runtime's own format"
    parts = [_model_class().FromString(graph)]
    while parts:
        part = parts.pop()
        kind = part.DESCRIPTOR.name
        if kind == "Tensor" and part.external_data:
            yield "takes data from another file"
        if kind == "Entry" and b"ort_config" in part.key:
            yield "sets options of ONNX Runtime"
        # StringNormalizer is the one standard operator that opens files: those of a locale.
        if kind == "Node" and (
            not _STANDARD_DOMAINS.issuperset(part.domain) or b"StringNormalizer" in part.op_type
        ):
            name = b".".join([*part.domain, *part.op_type]).decode(errors="replace").strip(".")
            yield f"uses the operator {name[:80]!r}"
        for field, (_, message) in _ONNX[kind].items():
            if message:
                parts += getattr(part, field)


@cache
def _model_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    schema, types = (
        descriptor_pb2.FileDescriptorProto(name="onnx"),
        descriptor_pb2.FieldDescriptorProto,
    )
    for kind, fields in _ONNX.items():
        described = schema.message_type.add(name=kind)
        for name, (number, message) in fields.items():
            described.field.add(
                name=name,
                number=number,
                label=types.LABEL_REPEATED,
                type=types.TYPE_MESSAGE if message else types.TYPE_BYTES,
                type_name=message,
            )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
