"""Train a tiny model of each preset family, and record what each stored model finds.

The files beside this one were made by Laminer 0.2.0. They pin its results, so do not make them
again to pass a test. To add a model, run from the repository's root:

    PYTHONPATH=tests python tests/stored/presets/make.py NAME ...
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import tiny_encoders
import toy
from pinned import MODELS, RESULTS, observe

import laminer

HERE = Path(__file__).parent
CORPUS = [
    toy.marked("[Mara Voss|PER] flew to [Oslo|LOC]. Then [Karl|PER] won."),
    toy.marked("We met [Karl|PER] in [New York|LOC]. It was new. [Oslo|LOC] won."),
    toy.marked("[New York|LOC] won. Call [Mara Voss|PER]"),
]
NESTED = laminer.Document(
    "The Bank of Oslo won.", (laminer.Entity(4, 16, "ORG"), laminer.Entity(12, 16, "LOC"))
)

FAST = {"learning_rate": 0.03, "word_dropout": 0.05, "sentence_dropout": 0.05}
FAST |= dict.fromkeys(["character_width", "shape_width", "frequent_word_width"], 4)
FAST |= dict.fromkeys(["n_character_filters", "fusion_width", "word_width"], 8)
FAST |= dict.fromkeys(["sentence_width", "memory_width", "document_width"], 6)
PAPER = {"optimizer": "adam", "learning_rate": 0.03, "dropout": 0.05}
LSTM = PAPER | {"batch_sentences": 16, "sentence_width": 6}
CNN = LSTM | {"character_width": 4, "n_character_filters": 4}
GRUS = PAPER | {"character_width": 4, "position_width": 2, "n_heads": 2}
GRUS |= {f"{part}_total_width": 8 for part in ("character", "bottom", "sentence", "top")}
GRUS |= dict.fromkeys(["pooling_width", "head_width", "classifier_width"], 4)
RECIPES = {
    "fast-nested": ("fast", FAST | {"pairwise_crf": True, "lexicon": True}),
    "accurate": ("accurate", FAST | {"encoder": "roberta"}),
    "amff": ("amff", CNN | {"character_lstm_width": 4, "attention_width": 4}),
    "multi-context": ("multi-context", GRUS | {"encoder": "none"}),
    "taglm": ("taglm", GRUS | {"encoder": "elmo"}),
    "bilstm-crf": ("bilstm-crf", LSTM | {"use_spelling": False, "use_word_ngrams": False}),
    "bilstm-cnn": ("bilstm-cnn", CNN | {"lexicon": True}),
    "neural-ner": (
        "neural-ner",
        LSTM | {"character_width": 4, "character_lstm_width": 4, "hidden_width": 6},
    ),
    "contextual-strings": ("contextual-strings", LSTM | {"encoder": "flair"}),
    "transformer": (
        "transformer",
        {"encoder": "bert", "encoder_learning_rate": 0.02, "learning_rate": 0.05, "dropout": 0.0},
    ),
    "collabonet": ("collabonet", CNN | {"character_dropout": 0.05}),
}


def train(name, scratch):
    options = {"output": HERE / name, "progress": False, "overwrite": True}
    if name == "fast":  # good enough for the tests that only need some model
        dev = toy.corpus(60, seed=1)
        laminer.train(toy.corpus(300), dev=dev, settings=toy.TINY, epochs=14, **options)
        return
    preset, settings = RECIPES[name]
    settings = settings | {"dev_share": 0.0, "epochs": 16, "vectors": vectors(scratch)}
    if "lexicon" in settings:
        (scratch / "phrases.tsv").write_text("New York\tcity\nKarl\tname\nBank of Oslo\tbank\n")
        settings["lexicon"] = [str(scratch / "phrases.tsv")]
    if (kind := settings.get("encoder", "none")) == "flair":
        settings["encoder"] = str(HERE.parent / "flair")
    elif kind != "none":
        (scratch / kind).mkdir()
        settings["encoder"] = str(getattr(tiny_encoders, kind)(scratch / kind))
    documents = [*CORPUS, NESTED] if name == "fast-nested" else CORPUS
    if preset == "collabonet":
        documents = [only(label, document) for label in ("PER", "LOC") for document in CORPUS]
    laminer.train(documents * 8, preset=preset, settings=settings, **options)


def only(label, document):
    entities = tuple(entity for entity in document.entities if entity.label == label)
    return replace(document, entities=entities, labels=frozenset([label]))


def vectors(scratch):
    words = sorted({word for d in CORPUS for word in d.text.lower().replace(".", "").split()})
    rows = np.random.default_rng(0).normal(size=(len(words), 4))
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, rows, strict=True))
    (scratch / "vectors.txt").write_text("".join(lines))
    return str(scratch / "vectors.txt")


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        if name == "fast" or name in RECIPES:
            with tempfile.TemporaryDirectory() as scratch:
                train(name, Path(scratch))
        observed = observe(laminer.load(MODELS[name], threads=1))
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in observed.items())
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
