"""Running a stored model's graphs in ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from laminer.errors import LaminerError, PathLike
from laminer.features.batches import make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vectors import Arrays
from laminer.features.word_cache import WordCache
from laminer.tagging.decoder import Decoder
from laminer.tagging.explanation import Explainer
from laminer.tagging.finder import Finder
from laminer.tagging.folder import DEFAULT_MODEL, MANIFEST, ModelFolder, damaged
from laminer.tagging.tagger import Tagger
from laminer.text.tagset import TagSet

CACHED_WORDS = 65_536
INT8_ENCODER = "encoder_int8"  # the graph that a CPU runs in place of "encoder"
_MAX_DEFAULT_THREADS = 8


def load(
    model: PathLike = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    device: str = "cpu",
    revision: str | None = None,
) -> Tagger:
    """Load the bundled model "english", a model folder, or "org/name" on the Hugging Face hub.

    `threads` bounds the cores that the network uses; by default it uses all, up to 8. `revision`
    is a branch, tag or commit on the hub.
    """
    if threads is not None and threads < 1:
        raise LaminerError(f"threads must be 1 or more, not {threads}.")
    return tagger_of(ModelFolder.open(model, revision), threads, device)


def tagger_of(folder: ModelFolder, threads: int | None = None, device: str = "cpu") -> Tagger:
    threads = threads or _usable_cores()
    with folder.faults_named():
        finder, explainer = _open_network(folder, threads, device)
        earlier = []
        for old, labels in folder.earlier():
            old_finder, old_explainer = _open_network(old, threads, device)
            earlier.append((old_finder, labels, old_explainer))
        tagger = Tagger(finder, earlier, explainer)
        if not folder.bundled:
            tagger.tag("A trial.")  # parts that do not fit together should fail here
        return tagger


def _open_network(folder: ModelFolder, threads: int, device: str) -> tuple[Finder, Explainer]:
    manifest, weights = folder.manifest, folder.weights()
    tags = TagSet(manifest.labels)
    crf = [weights[f"crf.{name}"] for name in ("transitions", "start", "end")]
    if crf[0].shape[-1] != len(tags) or not {"word", "context"} <= manifest.graphs.keys():
        raise damaged(folder.path / MANIFEST, "does not describe the weights beside it")
    decoder = Decoder(tags, crf[0], crf[1], crf[2], manifest.temperature)
    scorer = OnnxScorer(folder, threads, device)
    fusion_weights = {}
    if "fusion_weights" in weights:
        parts = [
            *manifest.settings["components"],
            *["language model"] * ("encoder" in manifest.graphs),
        ]
        shares = weights["fusion_weights"].tolist()
        fusion_weights = dict(zip([*parts, "lexicon"], shares, strict=False))
    notes = scorer.notes if manifest.graphs["context"].explanations else None
    return (
        Finder(manifest.token_rule, scorer, decoder, manifest.reading, scorer.concurrent_batches),
        Explainer(manifest.token_rule, manifest.reading, notes, fusion_weights),
    )


class OnnxScorer:
    """The threads share each window of a language model, and each batch of padded sentences, of
    which several would take too much memory. Lanes are too narrow to share, so there each thread
    takes a batch of its own.
    """

    def __init__(self, folder: ModelFolder, threads: int, device: str, exact: bool = False) -> None:
        self._graphs = dict(folder.manifest.graphs)
        rounded = self._graphs.pop(INT8_ENCODER, None)
        if rounded is not None and device == "cpu" and not exact:
            self._graphs["encoder"] = rounded
        self._reading = folder.manifest.reading
        self._vocabulary, self._lexicon = folder.vocabulary(), folder.lexicon()
        self._encoder_text = folder.encoder_text() if "encoder" in self._graphs else None
        self.concurrent_batches = 1 if self._reading.by_sentence else threads
        sharing = {"encoder": threads, "context": threads // self.concurrent_batches}
        self._sessions = {
            name: open_session(folder.read(graph.file), sharing.get(name, 1), device)
            for name, graph in self._graphs.items()
        }
        shapes = {given.name: given.shape for given in self._sessions["word"].get_inputs()}
        self._spells_any_length = not isinstance(shapes.get("characters", [0])[-1], int)
        self._word_states = WordCache(self._describe, CACHED_WORDS)

    def __call__(self, passages: Sequence[Passage]) -> Callable[[], Floats]:
        inputs = self._inputs(passages)
        return lambda: self._run("context", inputs)["emissions"]

    def notes(self, passage: Passage) -> Arrays:
        inputs = self._inputs([passage])
        return inputs | self._run("context", inputs, self._graphs["context"].explanations)

    def _inputs(self, passages: Sequence[Passage]) -> Arrays:
        batch = make_batch(passages, self._word_states, self._reading, self._lexicon)
        if self._encoder_text is not None:
            windows = (w for passage in passages for w in self._encoder_text.windows(passage))
            encoded = [self._run("encoder", window)["encoded"] for window in windows]
            batch.tokens["encoded"] = np.concatenate(encoded)
        return batch.words | batch.tokens

    def _describe(self, words: Sequence[str]) -> Arrays:
        features = self._vocabulary.encode(words)
        if self._spells_any_length:  # the cache asks for words of about one length together
            spelled = features["characters"]
            features["characters"] = spelled[:, : np.count_nonzero(spelled.any(axis=0))]
        return self._run("word", features) | {"memory_keys": features["memory_keys"]}

    def _run(self, name: str, arrays: Arrays, wanted: list[str] | None = None) -> Arrays:
        graph = self._graphs[name]
        wanted = wanted or graph.outputs
        outputs = self._sessions[name].run(wanted, {key: arrays[key] for key in graph.inputs})
        return dict(zip(wanted, outputs, strict=True))


def _usable_cores() -> int:
    """Python's share of the work keeps few threads busy, and each holds a batch in memory."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_DEFAULT_THREADS)


def open_session(graph: bytes, threads: int | None, device: str = "cpu") -> Any:
    # ONNX Runtime reports usage unless this is set before its import, and users tag private text.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    providers = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
    if device not in providers:
        raise LaminerError(f"Cannot tag on the device {device!r}. Choose cpu or cuda.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.enable_mem_pattern = False  # no two batches have one shape
    options.log_severity_level = 3
    # Between graphs the work is Python's, and spinning workers would compete with it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    provider = providers[device]
    if provider in onnxruntime.get_available_providers():
        session = onnxruntime.InferenceSession(graph, options, [provider])
        if provider in session.get_providers():
            session.disable_fallback()
            return session
    raise LaminerError(
        "CUDA is not usable for tagging. It needs a GPU, and onnxruntime-gpu installed in place "
        "of onnxruntime; or use the device cpu."
    )
