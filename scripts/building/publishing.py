"""Putting a trained model into the package, in a form that keeps the wheel small."""

import json
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.numpy
from numpy.typing import NDArray

import laminer
from laminer import Document, Tagger
from laminer.reports.model_card import model_card
from laminer.store import catalogue
from laminer.store.folder import ModelFolder
from laminer.store.manifest import CARD, MANIFEST, VECTORS, WEIGHTS, Facts
from laminer.store.saving import write_folder
from laminer.tagging.loading import tagger_of

MIN_AGREEMENT = 0.995
_MIN_ENTITIES = 20
# The export multiplies these in advance, so rounding them would set the graphs apart from the core.
_FOLDED = {"spacing.weight", "sentence_lstm.separator", "sentence_lstm.input_weights"}


def publish(
    folder: Path,
    name: str,
    *,
    description: str,
    languages: Sequence[str],
    terms: str,
    measure: Callable[[Tagger], Mapping[str, float]],
    card: str,
    sample: Sequence[str | Document],
    new_table: str | None = None,
    mantissa_bits: int = 7,
) -> Path:
    """Make the model in `folder` the bundled model `name`, in place of any older one.

    Args:
        description: One sentence on what the model is for.
        languages: ISO 639-1 codes.
        terms: One sentence on who may use it.
        measure: Gives the F1, from 0 to 1, of the model as published on each test set, by a name
            such as "CoNLL-2003 test". The main one comes first.
        card: Markdown that follows the generated part of the card: data, terms and limits.
        sample: Texts on which the rounded model must agree with the trained one.
        new_table: A name under which to share its word vectors, if no bundled table equals them.
        mantissa_bits: How many of each weight's 23 are kept. The zeros take no room in a wheel.
    """
    trained = ModelFolder.open(Path(folder))
    if "encoder" in trained.manifest.graphs:
        raise ValueError(f"{folder} has a language model, which is too large to bundle.")
    files = trained.contents()
    manifest = json.loads(files[MANIFEST])
    for part in [{"prefix": "", "manifest": manifest}, *manifest.get("earlier", ())]:
        rounded = _rounded_network(files, part["prefix"], part["manifest"], mantissa_bits)
        for file, content in rounded.items():
            files[part["prefix"] + file] = content
            checksum = part["manifest"]["checksums"][file] = zlib.crc32(content)
            manifest["checksums"][part["prefix"] + file] = checksum
    tagger = tagger_of(ModelFolder.from_files(files | {MANIFEST: _json(manifest)}, name))
    _check_agreement(tagger_of(trained), tagger, sample)

    scores = {data: round(f1, 4) for data, f1 in measure(tagger).items()}
    facts = Facts(description=description, languages=languages, terms=terms, scores=scores)
    manifest["facts"] = facts.model_dump()
    if table := _shared_table(files[VECTORS], name, new_table):
        manifest["settings"]["vectors"] = table
        del files[VECTORS]
    files[MANIFEST] = _json(manifest)
    files[CARD] = f"{model_card(manifest, name)}\n{card.strip()}\n".encode()
    write_folder(files, catalogue.BUNDLED / name)
    return catalogue.BUNDLED / name


def _json(manifest: Mapping[str, Any]) -> bytes:
    return json.dumps(manifest, indent=1).encode() + b"\n"


def _rounded_network(
    files: Mapping[str, bytes], prefix: str, manifest: Mapping[str, Any], bits: int
) -> dict[str, bytes]:
    """The graphs hold the same numbers as the weights, rearranged, and must stay equal to them."""
    weights = safetensors.numpy.load(files[prefix + WEIGHTS])
    floats = {
        k: array for k, array in weights.items() if array.dtype == np.float32 and k not in _FOLDED
    }
    values = np.unique(np.concatenate([array.ravel() for array in floats.values()]))
    weights |= {key: _rounded(array, bits) for key, array in floats.items()}
    rounded = {WEIGHTS: safetensors.numpy.save(weights)}
    for graph in manifest["graphs"].values():
        model = onnx.load_from_string(files[prefix + graph["file"]])
        for tensor in _tensors(model.graph):
            if tensor.data_type == onnx.TensorProto.FLOAT and tensor.raw_data:
                array = np.frombuffer(tensor.raw_data, "<f4")
                is_weight = np.isin(array, values) & (array != 0)
                if 2 * is_weight.sum() > np.count_nonzero(array):  # a few are equal by chance
                    tensor.raw_data = np.where(is_weight, _rounded(array, bits), array).tobytes()
        rounded[graph["file"]] = model.SerializeToString()
    return rounded


def _rounded(array: NDArray[np.float32], bits: int) -> NDArray[np.float32]:
    mantissas, exponents = np.frexp(array)
    steps = np.float32(2 ** (bits + 1))
    return np.asarray(np.ldexp(np.round(mantissas * steps) / steps, exponents), np.float32)


def _tensors(graph: onnx.GraphProto) -> Iterator[onnx.TensorProto]:
    yield from graph.initializer
    for attribute in (attribute for node in graph.node for attribute in node.attribute):
        if attribute.HasField("t"):
            yield attribute.t
        if attribute.HasField("g"):
            yield from _tensors(attribute.g)


def _check_agreement(trained: Tagger, rounded: Tagger, sample: Sequence[str | Document]) -> None:
    agreement = laminer.evaluate(trained.tag_many(sample), rounded.tag_many(sample))
    if agreement.gold < _MIN_ENTITIES:
        raise ValueError(f"The sample has only {agreement.gold} entities. Give more text.")
    if agreement.f1 < MIN_AGREEMENT:
        raise ValueError(f"Rounding changes the entities: {agreement}. Raise mantissa_bits.")


def _shared_table(vectors: bytes, model: str, new_table: str | None) -> str | None:
    """The name of the table that the model reads in place of a copy."""
    for name, path in catalogue.bundled_tables().items():
        if path.parent.name != model and path.read_bytes() == vectors:
            return name
    if new_table is not None:
        (catalogue.BUNDLED / "vectors" / f"{new_table}.safetensors").write_bytes(vectors)
    return new_table
