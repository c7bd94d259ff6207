"""The files of a model, from a fitted network."""

import dataclasses
import json
import logging
import zlib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from laminer.analysis.mistakes import by_familiarity, name_keys
from laminer.analysis.scores import evaluate
from laminer.backends.onnx import OnnxBackend
from laminer.layers.precision import has_bfloat16
from laminer.layers.tensors import stored_tensors
from laminer.reports.model_card import model_card
from laminer.store import manifest as stored
from laminer.store.folder import ModelFolder, vocabulary_files
from laminer.store.manifest import INT8_ENCODER, Earlier, Graph, Manifest
from laminer.tagging.loading import tagger_of
from laminer.training.data.augmentation import without_impossible
from laminer.training.data.collator import Collator
from laminer.training.data.corpus import Corpus, source_names
from laminer.training.data.named_vectors import stored_name
from laminer.training.export.calibration import fit_temperature
from laminer.training.export.checks import check_export, sample_batches, share_of_tags_changed
from laminer.training.export.graphs import export_graphs
from laminer.training.export.int8 import with_int8_products
from laminer.training.loop.backend import TorchBackend
from laminer.training.loop.trainer import Trainer
from laminer.training.warm_start.plan import WarmStart

logger = logging.getLogger(__name__)

Graphs = dict[str, tuple[Graph, bytes]]

_MAX_TAGS_CHANGED = 0.01
_RANGE_WINDOWS = 6


def export_model(trainer: Trainer, preset: str) -> ModelFolder:
    """The best network as a model in memory, checked against that network and scored on dev."""
    corpus, start = trainer.corpus, trainer.data.start
    names = name_keys(corpus.training)
    if start and not start.folder.is_base:  # which knows its names under other labels
        names |= start.folder.names() or set()
    temperature = fit_temperature(trainer, corpus.dev, names)
    network, encoder = trainer.best.cpu(), trainer.best.encoder or trainer.encoder
    graphs = export_graphs(network, corpus.vocabulary, encoder and encoder.cpu())
    earlier, files = _earlier_models(start) if start else ([], {})
    files |= _data_files(trainer, names)

    def model_of(graphs: Graphs, dev_scores: dict[str, Any] | None = None) -> ModelFolder:
        own = files | {graph.file: content for graph, content in graphs.values()}
        manifest = Manifest(
            format_version=stored.FORMAT_VERSION,
            laminer_version=version("laminer"),
            preset=preset,
            settings=_applied_settings(trainer, INT8_ENCODER in graphs),
            labels=corpus.tags.labels,
            token_rule=corpus.tokenizer,
            temperature=temperature,
            reading=network.window_settings,
            graphs={name: graph for name, (graph, _) in graphs.items()},
            training=_training_facts(trainer),
            dev_scores=dev_scores,
            checksums={name: zlib.crc32(content) for name, content in own.items()},
            validated_patterns=bool(start and start.folder.manifest.validated_patterns),
            earlier=earlier,
        ).model_dump(exclude={"facts"})
        own[stored.MANIFEST] = json.dumps(manifest, indent=1).encode() + b"\n"
        own[stored.CARD] = model_card(manifest).encode("utf-8", "replace")
        return ModelFolder.from_files(own, "model")

    # The cache of a frozen encoder is rounded, so the checks run the encoder itself.
    frozen = encoder.read if encoder and not network.encoder else None
    trained = TorchBackend(Collator(corpus.vocabulary, frozen), network)
    sample = corpus.dev or corpus.training
    batches = sample_batches(sample, corpus.tokenizer, network.window_settings)
    check_export(trained, OnnxBackend(model_of(graphs), 2, "cpu"), batches)
    if rounded := _in_8_bits(trainer, graphs):
        changed = share_of_tags_changed(trained, OnnxBackend(model_of(rounded), 2, "cpu"), batches)
        if changed <= _MAX_TAGS_CHANGED:
            graphs = rounded
        else:
            logger.warning(
                f"In 8 bits the language model would change {changed:.1%} of tags, so it stays in "
                "32 bits and tags more slowly."
            )
    return model_of(graphs, _dev_scores(model_of(graphs), corpus, names) if corpus.dev else None)


def _in_8_bits(trainer: Trainer, graphs: Graphs) -> Graphs | None:
    if trainer.encoder is None or not trainer.settings.int8_encoder:
        return None
    passages = [example.passage for example in trainer.corpus.examples]
    typical = passages[:: 1 + len(passages) // _RANGE_WINDOWS]
    graph, content = graphs["encoder"]
    rounded = with_int8_products(content, [next(trainer.encoder.text.windows(p)) for p in typical])
    renamed = graph.model_copy(update={"file": f"{INT8_ENCODER}.onnx"})
    return None if rounded is None else graphs | {INT8_ENCODER: (renamed, rounded)}


def _data_files(trainer: Trainer, names: set[int]) -> dict[str, bytes]:
    files = vocabulary_files(trainer.corpus.vocabulary)
    files[stored.WEIGHTS] = stored_tensors(trainer.best.state_dict())
    files[stored.NAMES] = safetensors.numpy.save({"keys": np.array(sorted(names), np.uint32)})
    if trainer.encoder is not None:
        files[stored.ENCODER_TEXT] = json.dumps(trainer.encoder.text.description).encode()
    if (lexicon := trainer.best.lexicon) is not None:
        files[stored.LEXICON] = json.dumps(dataclasses.asdict(lexicon)).encode()
    return files


def _applied_settings(trainer: Trainer, has_int8: bool) -> dict[str, Any]:
    """As they took effect. Models are passed around, so files are named without their folders."""
    settings = without_impossible(trainer.settings).model_dump()
    settings["mixed_precision"] &= has_bfloat16(trainer.processes.device)
    settings["int8_encoder"] &= has_int8 or trainer.encoder is None
    if Path(settings["encoder"]).exists():
        settings["encoder"] = Path(settings["encoder"]).name
    settings["lexicon"] = [Path(path).name for path in settings["lexicon"]]
    source = trainer.data.vectors_from
    vectors = stored_name(settings["vectors"]) if source is None else source.vectors_name
    return settings | {"vectors": vectors}


def _training_facts(trainer: Trainer) -> dict[str, Any]:
    documents, start = trainer.corpus.training, trainer.data.start
    return {
        "files": [Path(name).name for name in source_names(documents)],
        "documents": len(documents),
        "entities": sum(len(document.entities) for document in documents),
        "model_labelled_documents": len(trainer.data.teacher_texts),
        "start": start and start.folder.path.name,
        "best_epoch": trainer.best_epoch,
        "history": trainer.history,
    }


def _earlier_models(start: WarmStart) -> tuple[list[Earlier], dict[str, bytes]]:
    """The old networks that still have labels to find, and their files."""
    parts: list[Earlier] = []
    files: dict[str, bytes] = {}
    for old, labels in [(start.folder, start.folder.manifest.labels), *start.folder.earlier()]:
        if kept := tuple(label for label in labels if label in start.kept):
            prefix, own = (
                f"earlier-{len(parts) + 1}-",
                old.manifest.model_copy(update={"earlier": []}),
            )
            parts.append(Earlier(prefix=prefix, labels=kept, manifest=own))
            files |= {prefix + name: old.read(name) for name in own.files if name != stored.VECTORS}
    return parts, files


def _dev_scores(model: ModelFolder, corpus: Corpus, names: set[int]) -> dict[str, Any]:
    """On all of dev, and on the names that are no entity of the training data.

    Labels that only an older network finds are left out, unless dev marks them.
    """
    marked = {entity.label for document in corpus.dev for entity in document.entities}
    labels = marked.intersection(model.manifest.all_labels).union(model.manifest.labels)
    tagged = list(tagger_of(model).tag_many(corpus.dev, labels=labels))
    _, unseen = by_familiarity(corpus.dev, tagged, names)
    return evaluate(corpus.dev, tagged).to_dict() | {"unseen_names": unseen.to_dict()}
