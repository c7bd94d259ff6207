"""From a stored model to a tagger."""

import os
from functools import lru_cache, partial

import numpy as np

from laminer import core
from laminer.backends import native
from laminer.backends.onnx import OnnxBackend
from laminer.decoding.decoder import Decoder
from laminer.errors import LaminerError, PathLike
from laminer.features.vectors import Arrays
from laminer.store.catalogue import DEFAULT_MODEL
from laminer.store.folder import ModelFolder, damaged
from laminer.store.manifest import MANIFEST, WEIGHTS, Manifest
from laminer.tagging.explanation import Explainer
from laminer.tagging.recognizers import Recognizer
from laminer.tagging.recognizers.native import NativeRecognizer
from laminer.tagging.recognizers.neural import NeuralRecognizer
from laminer.tagging.tagger import Tagger
from laminer.text.tagset import TagSet

_MAX_DEFAULT_THREADS = 8


def load(
    model: PathLike = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    device: str = "cpu",
    revision: str | None = None,
) -> Tagger:
    """Load a model for tagging.

    Args:
        model: The name of a bundled model, as `laminer models` lists them, a model folder, or
            "org/name" on the Hugging Face hub.
        threads: The most cores that the network uses. By default all, up to 8.
        device: "cpu" or "cuda".
        revision: A branch, tag or commit on the hub.

    Raises:
        LaminerError: If the model is missing, damaged, unsafe, or from a newer Laminer.
    """
    return tagger_of(ModelFolder.open(model, revision), threads, device)


def tagger_of(folder: ModelFolder, threads: int | None = None, device: str = "cpu") -> Tagger:
    if threads is not None and threads < 1:
        raise LaminerError(f"threads must be 1 or more, not {threads}.")
    threads = threads or _usable_cores()
    with folder.faults_named():
        networks = [(folder, folder.manifest.labels), *folder.earlier()]
        recognizers: list[Recognizer] = [_open(*network, threads, device) for network in networks]
        if folder.manifest.validated_patterns:
            from laminer.tagging.recognizers.validated import ValidatedRecognizer  # slow to compile

            recognizers.append(ValidatedRecognizer())
        tagger = Tagger(recognizers, folder.name, folder=folder)
        if not folder.bundled:
            tagger.tag("A trial.")  # parts that do not fit together should fail here
        return tagger


def _open(
    folder: ModelFolder, labels: tuple[str, ...], threads: int, device: str
) -> NeuralRecognizer | NativeRecognizer:
    manifest, weights = folder.manifest, folder.weights()
    tags = TagSet(manifest.labels)
    transitions, start, end = (weights[f"crf.{name}"] for name in ("transitions", "start", "end"))
    if transitions.shape[-1] != len(tags) or not {"word", "context"} <= manifest.graphs.keys():
        raise damaged(folder.path / MANIFEST, "does not describe the weights beside it")
    if not all(np.isfinite(weight).all() for weight in weights.values()):
        raise damaged(folder.path / WEIGHTS, "holds NaN or an infinite number")
    backend = OnnxBackend(folder, threads, device)
    parts = manifest.token_rule, manifest.reading, backend
    fusion_weights = _fusion_weights(manifest, weights)
    can_explain = fusion_weights or manifest.graphs["context"].explanations
    explainer = Explainer(*parts, fusion_weights) if can_explain else None
    if device == "cpu" and native.can_run(weights, manifest.reading):
        network = native.NativeNetwork(
            weights,
            manifest.labels,
            manifest.token_rule,
            backend.vocabulary,
            backend.lexicon,
            manifest.reading,
            manifest.temperature,
        )
        reopen = partial(_reopened, folder, labels, threads)
        return NativeRecognizer(labels, network, threads, explainer, reopen)
    core.warn_if_missing()
    backend.open()
    decoder = Decoder(tags, transitions, start, end, manifest.temperature)
    return NeuralRecognizer(labels, *parts, decoder, explainer)


@lru_cache(maxsize=4)  # a pool of processes sends the tagger again with each task
def _reopened(folder: ModelFolder, labels: tuple[str, ...], threads: int) -> Recognizer:
    return _open(folder, labels, threads, "cpu")


def _fusion_weights(manifest: Manifest, weights: Arrays) -> dict[str, float]:
    if "fusion_weights" not in weights:
        return {}
    encoder = ["language model"] if "encoder" in manifest.graphs else []
    names = [*manifest.settings["components"], *encoder, "lexicon"]
    return dict(zip(names, weights["fusion_weights"].tolist(), strict=False))


def _usable_cores() -> int:
    """Python's share of the work keeps few threads busy, and each holds a batch in memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_DEFAULT_THREADS)
