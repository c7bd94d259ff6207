"""One system for speed.py: it reads tasks from standard input, and answers each with a number."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

System = Callable[[list[str]], Iterable[object]]
_SPACY_BATCH = 32  # faster here than 8, 128 or its default


def load(kind: str, model: str, threads: int) -> System:
    if kind == "onnx":
        os.environ["LAMINER_CORE"] = "off"
    if kind in ("laminer", "onnx"):
        import laminer

        return laminer.load(model, threads=threads).tag_many
    if kind == "spacy":
        import spacy

        nlp = spacy.load(model)
        # en_core_web_sm's NER has a tok2vec of its own, and a trained one shares the pipeline's.
        shared = "ner" in nlp.get_pipe("tok2vec").listening_components
        nlp.select_pipes(enable=["tok2vec", "ner"] if shared else ["ner"])
        return lambda texts: (doc.ents for doc in nlp.pipe(texts, batch_size=_SPACY_BATCH))
    if kind == "bert":
        from accuracy.bert_ner import BertNer

        return BertNer(threads).tag_many
    return encoder_in_pytorch(model)


def encoder_in_pytorch(model: str) -> System:
    """Only the language model's layers, over the same windows, with PyTorch's fused attention."""
    from laminer.features.passages import Passage
    from laminer.layers.encoders import load_encoder
    from laminer.settings.presets import AccurateSettings
    from laminer.store.folder import ModelFolder
    from laminer.text.tokens import split_text

    manifest = ModelFolder.open(model).manifest
    encoder = load_encoder(AccurateSettings(**manifest.settings))
    encoder.model.set_attn_implementation("sdpa")
    return lambda texts: (
        encoder.read(Passage.of(split_text(t, manifest.token_rule))) for t in texts
    )


def seconds(run: Callable[[], Iterable[object]]) -> float:
    started = time.perf_counter()
    for _ in run():
        pass
    return time.perf_counter() - started


def matrix_peak() -> float:
    """Multiply-adds a second in large float32 products."""
    import numpy as np

    matrix = np.ones((1024, 1024), np.float32)
    return 1024**3 / min(seconds(lambda: [matrix @ matrix]) for _ in range(10))


def answer(system: System, task: str, texts: list[str]) -> float:
    if task == "throughput":
        return sum(len(text.split()) for text in texts) / seconds(lambda: system(texts))
    if task == "latency":
        return statistics.median(seconds(lambda text=text: system([text])) for text in texts)
    if task == "matrix_peak":
        return matrix_peak()
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def main() -> None:
    kind, model, threads = sys.argv[1], sys.argv[2], int(sys.argv[3])
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    system = load(kind, model, threads)
    for task, texts in map(json.loads, sys.stdin):
        if kind in ("laminer", "onnx") and task == "throughput" and len(texts) > 100:
            del system
            system = load(kind, model, threads)
        print(answer(system, task, texts), flush=True)


if __name__ == "__main__":
    main()
