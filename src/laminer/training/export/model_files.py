"""The content of a model folder, from a finished run."""

import dataclasses
import json
import logging
import zlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from laminer.analysis.mistakes import by_familiarity, name_keys
from laminer.analysis.scores import evaluate
from laminer.backends.onnx import OnnxBackend
from laminer.documents import Document
from laminer.reports.model_card import model_card
from laminer.store import manifest as stored
from laminer.store.folder import ModelFolder, vocabulary_files
from laminer.store.manifest import INT8_ENCODER, Earlier, Manifest
from laminer.tagging.tagger import Tagger
from laminer.training.data.corpus import source_names
from laminer.training.export.calibration import fit_temperature
from laminer.training.export.graphs import (
    check_export,
    export_graphs,
    sample_batches,
    share_of_tags_changed,
)
from laminer.training.export.int8 import with_int8_products
from laminer.training.loop.trainer import Trainer
from laminer.training.warm_start.plan import WarmStart
from laminer.training.workspace import Workspace, stored_tensors

logger = logging.getLogger(__name__)

_MAX_TAGS_CHANGED = 0.01
_RANGE_WINDOWS = 6


def stage_model(trainer: Trainer, preset: str, workspace: Workspace) -> Manifest:
    """Write the model beside its place, and check that it computes what was trained."""
    corpus, trained = trainer.corpus, trainer.recognizer(trainer.best).backend
    batches = sample_batches(
        corpus.dev or corpus.training, corpus.tokenizer, trainer.best.window_settings
    )
    int8 = trainer.settings.int8_encoder
    while True:
        workspace.stage(model_files(trainer, preset, int8))
        staged = ModelFolder.open(workspace.staging)
        check_export(trained, OnnxBackend(staged, 2, "cpu", exact=True), batches)
        if INT8_ENCODER not in staged.manifest.graphs:
            return staged.manifest
        changed = share_of_tags_changed(trained, OnnxBackend(staged, 2, "cpu"), batches)
        if changed <= _MAX_TAGS_CHANGED:
            return staged.manifest
        logger.warning(
            f"In 8 bits the language model would change {changed:.1%} of tags, so it stays in 32 "
            "bits and tags more slowly."
        )
        int8 = False


def model_files(trainer: Trainer, preset: str, int8: bool = False) -> dict[str, bytes]:
    corpus, network = trainer.corpus, trainer.best.cpu()
    encoder = network.encoder or trainer.encoder
    graphs = export_graphs(network, corpus.vocabulary, encoder and encoder.cpu())
    if encoder is not None and int8:
        passages = [example.passage for example in corpus.examples]
        typical = passages[:: 1 + len(passages) // _RANGE_WINDOWS]
        graph, content = graphs["encoder"]
        rounded = with_int8_products(content, [next(encoder.text.windows(p)) for p in typical])
        if rounded is not None:
            graphs[INT8_ENCODER] = (
                graph.model_copy(update={"file": f"{INT8_ENCODER}.onnx"}),
                rounded,
            )
    files = {graph.file: content for graph, content in graphs.values()}
    files |= vocabulary_files(corpus.vocabulary)
    if encoder is not None:
        files[stored.ENCODER_TEXT] = json.dumps(encoder.text.description).encode()
    files[stored.WEIGHTS] = stored_tensors(network.state_dict())
    if network.lexicon is not None:
        files[stored.LEXICON] = json.dumps(dataclasses.asdict(network.lexicon)).encode()
    start = trainer.material.start
    names = name_keys(corpus.training) | ((start and start.folder.names()) or set())
    files[stored.NAMES] = safetensors.numpy.save({"keys": np.array(sorted(names), np.uint32)})
    earlier, earlier_files = _earlier_models(start) if start else ([], {})
    files |= earlier_files

    # Models are passed around, so they name files without saying where those lie.
    settings = trainer.settings.model_dump()
    for key in ("vectors", "encoder"):
        if settings[key] and Path(settings[key]).exists():
            settings[key] = Path(settings[key]).name
    settings["lexicon"] = [Path(path).name for path in settings["lexicon"]]
    if start is not None:
        settings["vectors"] = start.folder.manifest.settings.get("vectors")
    tagger = trainer.tagger(network)
    manifest = Manifest(
        format_version=stored.FORMAT_VERSION,
        laminer_version=version("laminer"),
        preset=preset,
        settings=settings,
        labels=corpus.tags.labels,
        token_rule=corpus.tokenizer,
        temperature=fit_temperature(trainer, corpus.dev, names),
        reading=network.window_settings,
        graphs={name: graph for name, (graph, _) in graphs.items()},
        training={
            "files": [Path(name).name for name in source_names(corpus.training)],
            "documents": len(corpus.training),
            "entities": sum(len(document.entities) for document in corpus.training),
            "model_labelled_documents": len(trainer.material.teacher_texts),
            "start": start and start.folder.path.name,
            "best_epoch": trainer.best_epoch,
            "history": trainer.history,
        },
        dev_scores=_dev_scores(tagger, names, corpus.dev) if corpus.dev else None,
        checksums={name: zlib.crc32(content) for name, content in files.items()},
        earlier=earlier,
    ).model_dump()
    files[stored.MANIFEST] = json.dumps(manifest, indent=1).encode() + b"\n"
    files[stored.CARD] = model_card(manifest).encode("utf-8", "replace")
    return files


def _earlier_models(start: Start) -> tuple[list[Earlier], dict[str, bytes]]:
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


def _dev_scores(tagger: Tagger, names: set[int], dev: Sequence[Document]) -> dict[str, Any]:
    """Scores on all of dev, and on the names that are no entity of the training data."""
    tagged = list(tagger.tag_many(dev))
    _, unseen = by_familiarity(dev, tagged, names)
    return evaluate(dev, tagged).to_dict() | {"unseen_names": unseen.to_dict()}
