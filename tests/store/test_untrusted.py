"""A model folder from a stranger runs no code and reaches no file outside itself."""

import json
import os
import shutil
import zlib
from pathlib import Path

import onnx
import pytest
import safetensors.numpy
from onnx import TensorProto, helper

import laminer
from laminer import LaminerError
from laminer.store import validation
from laminer.store.catalogue import BUNDLED
from laminer.store.folder import ModelFolder

STORED = Path(__file__).parent.parent / "stored/format-1"
FILES = sorted(path.name for path in STORED.iterdir() if path.name != "README.md")


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "model"))


def edit_manifest(folder, edit):
    manifest = json.loads((folder / "model.json").read_text())
    edit(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))


def forge(folder, name, content):
    (folder / name).write_bytes(content)
    edit_manifest(folder, lambda m: m["checksums"].update({name: zlib.crc32(content)}))


def link_from(file, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    file.rename(target)
    file.symlink_to(os.path.relpath(target, file.parent))


@pytest.mark.parametrize("name", FILES)
def test_a_link_out_of_the_folder_is_refused(folder, tmp_path, name):
    link_from(folder / name, tmp_path / "model-private" / name)
    with pytest.raises(LaminerError, match=f"{name} is a link to a file outside"):
        laminer.load(folder)


def test_a_copy_takes_no_outside_file_for_the_card(folder, tmp_path):
    link_from(folder / "README.md", tmp_path / "private")
    with pytest.raises(LaminerError, match=r"README\.md is a link"):
        ModelFolder.open(folder).contents()


def test_links_to_and_within_a_folder_are_followed(folder, tmp_path):
    link_from(folder / "word.onnx", folder / "..data/word.onnx")
    (tmp_path / "current").symlink_to(folder)
    assert laminer.load(tmp_path / "current").labels == laminer.load(STORED).labels


@pytest.mark.parametrize("blob", ["own", "shared", "unmarked", "link out", "all linked out"])
def test_the_hub_caches_links_may_lead_only_to_its_blobs(tmp_path, blob):
    cache = tmp_path / "cache"
    blobs = cache / "models--a--b/blobs"
    snapshot = Path(shutil.copytree(STORED, blobs.parent / "snapshots/1234"))
    link_from(snapshot / "word.onnx", blobs / "ab")
    if blob in ("shared", "unmarked"):
        link_from(blobs / "ab", cache / "blobs/cd/cdef")
    if blob == "shared":
        (cache / "blobs/.huggingface-shared-blobs").touch()
    if blob == "link out":
        link_from(blobs / "ab", tmp_path / "private")
    if blob == "all linked out":
        link_from(blobs, tmp_path / "private")
    if blob in ("own", "shared"):
        assert laminer.load(snapshot).labels == laminer.load(STORED).labels
    else:
        with pytest.raises(LaminerError, match="outside its folder"):
            laminer.load(snapshot)


@pytest.mark.parametrize("name", ["model.json", "word.onnx"])
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to(path.name)])
def test_a_pipe_or_a_loop_of_links_is_not_read(folder, name, make):
    (folder / name).unlink()
    make(folder / name)
    with pytest.raises(LaminerError, match=name):
        laminer.load(folder)


def outside_tensor():
    tensor = TensorProto(name="outside", dims=[1], data_type=TensorProto.INT64)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="private.bin")
    return tensor


def constant(**attributes):
    return helper.make_node("Constant", [], ["unused"], **attributes)


def sparse():
    return onnx.SparseTensorProto(indices=outside_tensor())


def branch(node):
    return helper.make_node("If", [], [], then_branch=helper.make_graph([node], "inner", [], []))


CUSTOM = helper.make_node("EPContext", [], [], domain="com.microsoft")
DANGERS = {
    "initializer": lambda m: m.graph.initializer.append(outside_tensor()),
    "sparse initializer": lambda m: m.graph.sparse_initializer.append(sparse()),
    "constant": lambda m: m.graph.node.append(constant(value=outside_tensor())),
    "sparse constant": lambda m: m.graph.node.append(constant(sparse_value=sparse())),
    "branch": lambda m: m.graph.node.append(branch(branch(constant(value=outside_tensor())))),
    "function": lambda m: m.functions.add(node=[constant(value=outside_tensor())]),
    "default": lambda m: m.functions.add(attribute_proto=constant(t=outside_tensor()).attribute),
    "operator": lambda m: m.graph.node.append(CUSTOM),
    "operator in a branch": lambda m: m.graph.node.append(branch(CUSTOM)),
    "locale": lambda m: m.graph.node.append(helper.make_node("StringNormalizer", [], [])),
    "options": lambda m: m.metadata_props.add(key="ort_config", value="{}"),
}


@pytest.mark.parametrize("danger", DANGERS)
@pytest.mark.parametrize("appended", [False, True])  # protobuf merges messages that are joined
def test_a_graph_may_only_compute(folder, danger, appended):
    original = (folder / "word.onnx").read_bytes()
    model = onnx.ModelProto() if appended else onnx.load_from_string(original)
    DANGERS[danger](model)
    forge(folder, "word.onnx", original * appended + model.SerializeToString())
    with pytest.raises(LaminerError, match=r"refused: .*word\.onnx (takes data|uses|sets)"):
        laminer.load(folder)


def test_a_graph_in_two_formats_at_once_is_refused(folder):
    mark = onnx.ModelProto(producer_name="..ORTM").SerializeToString()
    forge(folder, "word.onnx", mark + (folder / "word.onnx").read_bytes())
    with pytest.raises(LaminerError, match="ONNX Runtime's own format"):
        laminer.load(folder)


def test_the_check_knows_every_place_that_onnx_has_for_a_tensor_or_a_node():
    kinds = {
        f"{kind.replace('Sparse', 'SparseTensor')}Proto": fields
        for kind, fields in validation._ONNX.items()
        if kind != "Entry"
    }
    for kind, fields in kinds.items():
        holders = {
            field.number
            for field in getattr(onnx, kind).DESCRIPTOR.fields
            if field.message_type and field.message_type.name in kinds
        }
        assert holders == {n for n, message in fields.values() if message not in (None, "Entry")}


def test_the_bundled_graphs_would_pass():
    graphs = list(BUNDLED.glob("*/*.onnx"))
    assert graphs
    assert [d for graph in graphs for d in validation.graph_dangers(graph.read_bytes())] == []


@pytest.mark.parametrize("name", ["../word.onnx", "/word.onnx", "a\\b", "C:b", "..", "a\n", "a\0"])
def test_a_manifest_names_only_plain_files(folder, name):
    edit_manifest(folder, lambda m: m["graphs"]["word"].update(file=name))
    with pytest.raises(LaminerError, match=r"model\.json has a wrong graphs"):
        laminer.load(folder)


@pytest.mark.parametrize(
    "edit",
    [
        lambda m: m.update(reading={"row_tokens": 0}),
        lambda m: m.update(reading={"passage_tokens": -1}),
        lambda m: m.update(temperature=float("inf")),
        lambda m: m.update(labels=["A"] * len(m["labels"])),
        lambda m: m["graphs"]["word"].update(inputs=["nothing"]),
        lambda m: m["graphs"]["context"].update(file="word.onnx"),
    ],
)
def test_a_senseless_manifest_fails_as_it_loads(folder, edit, monkeypatch):
    monkeypatch.setenv("LAMINER_CORE", "off")  # the core runs no graph
    edit_manifest(folder, edit)
    with pytest.raises(LaminerError, match="The model is damaged"):
        laminer.load(folder)


@pytest.mark.parametrize("content", [b"[" * 100_000, b" " * 20_000_001], ids=["deep", "large"])
def test_a_manifest_is_bounded(folder, content):
    (folder / "model.json").write_bytes(content)
    with pytest.raises(LaminerError, match=r"damaged: .*model\.json"):
        laminer.load(folder)


@pytest.mark.parametrize("name", [name for name in FILES if name != "model.json"])
@pytest.mark.parametrize("content", [b"", b"\x80\x04N.", b"{}", safetensors.numpy.save({})])
def test_wrong_content_with_the_right_checksum(folder, name, content, monkeypatch):
    if name.endswith(".onnx"):
        monkeypatch.setenv("LAMINER_CORE", "off")
    forge(folder, name, content)
    with pytest.raises(LaminerError, match="The model is damaged"):
        laminer.load(folder)
