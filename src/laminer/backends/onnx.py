"""Running a stored model's graphs in ONNX Runtime."""

import ctypes
import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from laminer.backends.forking import fork_barrier
from laminer.errors import LaminerError
from laminer.features.batches import make_batch
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.features.vectors import Arrays
from laminer.features.word_cache import CACHED_WORDS, WordCache
from laminer.store.folder import ModelFolder
from laminer.store.manifest import INT8_ENCODER

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxBackend:
    """The threads share each window of a language model, and each batch of padded sentences, of
    which several would take too much memory. Lanes are too narrow to share, so there each thread
    takes a batch of its own.
    """

    def __init__(self, folder: ModelFolder, threads: int, device: str) -> None:
        self._arguments = folder, threads, device
        self._graphs = dict(folder.manifest.graphs)
        rounded = self._graphs.pop(INT8_ENCODER, None)
        if rounded is not None and device == "cpu":
            self._graphs["encoder"] = rounded
        self._window_settings = folder.manifest.reading
        self.vocabulary, self.lexicon = folder.vocabulary(), folder.lexicon()
        self._encoder_text = folder.encoder_text() if "encoder" in self._graphs else None
        self.concurrent_batches = 1 if self._window_settings.by_sentence else threads
        self._threads = {"encoder": threads, "context": threads // self.concurrent_batches}
        self._unopened = {name: folder.read(graph.file) for name, graph in self._graphs.items()}
        self._sessions: dict[str, Any] = {}
        self._opening = threading.Lock()
        self._process = os.getpid()
        self._word_states = WordCache(self._encode_words, CACHED_WORDS)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self._arguments

    def open(self) -> None:
        """Start ONNX Runtime, which otherwise happens at the first use."""
        with self._opening:
            for name in list(self._unopened):
                self._sessions[name] = self._open(name, self._unopened[name])
                del self._unopened[name]

    def _open(self, name: str, graph: bytes) -> Any:
        return open_session(graph, self._threads.get(name, 1), self._arguments[2])

    def _reopen_after_fork(self) -> None:
        """A session's threads are not in a forked child, and it may wait for them forever."""
        for name in [name for name in self._sessions if self._threads.get(name, 1) > 1]:
            # Freeing the old session would wait for them too.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._sessions[name]))
            self._sessions[name] = self._open(
                name, self._arguments[0].read(self._graphs[name].file)
            )
        self._process = os.getpid()

    def features(self, passages: Sequence[Passage]) -> Arrays:
        with fork_barrier:
            self.open()
            batch = make_batch(passages, self._window_settings, self.lexicon)
            features = self._word_states(batch.words) | batch.tokens
            if self._encoder_text is not None:
                windows = (w for passage in passages for w in self._encoder_text.windows(passage))
                encoded = [self._run("encoder", window)["encoded"] for window in windows]
                features["encoded"] = np.concatenate(encoded)
        return features

    def emissions(self, features: Arrays) -> Floats:
        with fork_barrier:
            return self._run("context", features)["emissions"]

    def attention(self, features: Arrays) -> Arrays:
        """The network's attention weights and memory gates, if its graph has them."""
        wanted = self._graphs["context"].explanations
        with fork_barrier:
            return self._run("context", features, wanted) if wanted else {}

    def _encode_words(self, words: Sequence[str]) -> Arrays:
        features = self.vocabulary.encode(words)
        shapes = {given.name: given.shape for given in self._sessions["word"].get_inputs()}
        if not isinstance(shapes.get("characters", [0])[-1], int):
            # The graph spells any length, and the cache asks for words of like length together.
            spelled = features["characters"]
            features["characters"] = spelled[:, : np.count_nonzero(spelled.any(axis=0))]
        return self._run("word", features)

    def _run(self, name: str, arrays: Arrays, wanted: list[str] | None = None) -> Arrays:
        if self._process != os.getpid():
            self._reopen_after_fork()
        graph = self._graphs[name]
        wanted = wanted or graph.outputs
        outputs = self._sessions[name].run(wanted, {key: arrays[key] for key in graph.inputs})
        return dict(zip(wanted, outputs, strict=True))


@lru_cache(maxsize=4)  # a pool of processes sends the tagger again with each task
def _reopened(folder: ModelFolder, threads: int, device: str) -> OnnxBackend:
    return OnnxBackend(folder, threads, device)


def check_device(device: str) -> None:
    if device not in _PROVIDERS:
        raise LaminerError(f"Cannot tag on the device {device!r}. Choose cpu or cuda.")


def open_session(graph: bytes, threads: int | None, device: str = "cpu") -> Any:
    # ONNX Runtime reports usage unless this is set before its import, and users tag private text.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    check_device(device)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.enable_mem_pattern = False  # no two batches have one shape
    options.log_severity_level = 3
    # Between graphs the work is Python's, and spinning workers would compete with it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    provider = _PROVIDERS[device]
    if provider in onnxruntime.get_available_providers():
        if device == "cuda":
            onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
        session = onnxruntime.InferenceSession(graph, options, [provider])
        if provider in session.get_providers():
            session.disable_fallback()
            return session
    raise LaminerError(
        "CUDA is not usable for tagging. It needs a GPU, and onnxruntime-gpu installed in place "
        "of onnxruntime; or use the device cpu."
    )
