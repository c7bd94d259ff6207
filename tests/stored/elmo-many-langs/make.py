"""Makes the folders beside it, with elmoformanylangs 0.0.4.post2 on the path: python make.py

Two tiny models with random weights that the package builds, and its own vectors for them.
"""

# ruff: noqa: E402

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import torch

# The package's one use of `overrides` is a check that current releases of that library fail.
sys.modules["overrides"] = SimpleNamespace(overrides=lambda method: method)
from elmoformanylangs import Embedder
from elmoformanylangs.frontend import Model
from elmoformanylangs.modules.embedding_layer import EmbeddingLayer

SENTENCES = [
    ["Jörg", "Voß", "flog", "nach", "Köln", "."],
    ["Donaudampfschiff", "€5", "!"],  # longer than a token may be, and unknown characters
    ["Oslo"],
]
MARKS = ["<bos>", "<eos>", "<oov>", "<pad>"]
WORDS = ["<oov>", "<bos>", "<eos>", "<pad>", "\u3000", "nach", ".", "Köln", "Donaudampf", "Oslo"]
CHARACTERS = [*"JörgVoßfl\u3000nachK.DudmpOs", *MARKS, "<bow>", "<eow>"]
AUTHORS_PATH = "/Users/author/models/tiny.json"

torch.manual_seed(0)
for name, word_width, activation, clip in [("words", 3, "relu", 1), ("characters", 0, "tanh", 0)]:
    folder = Path(__file__).parent / name
    folder.mkdir(exist_ok=True)
    lstm = {"name": "elmo", "projection_dim": 4, "dim": 5, "n_layers": 2}
    embedder = {"name": "cnn", "activation": activation, "filters": [[1, 2], [3, 4]]}
    embedder |= {"n_highway": 2, "word_dim": word_width, "char_dim": 3}
    architecture = {
        "encoder": lstm | {"cell_clip": clip, "proj_clip": clip / 2},
        "token_embedder": embedder | {"max_characters_per_token": 12},
        "dropout": 0.1,
    }
    (folder / "tiny.json").write_text(json.dumps(architecture) + "\n")
    (folder / "config.json").write_text(json.dumps({"config_path": AUTHORS_PATH}) + "\n")
    tables = []
    for file, entries, width in [("word.dic", WORDS, word_width), ("char.dic", CHARACTERS, 3)]:
        rows = {entry: row for row, entry in enumerate(entries)}
        (folder / file).write_text("".join(f"{e}\t{row}\n" for e, row in rows.items()), "utf-8")
        tables.append(EmbeddingLayer(width, rows) if width else None)
    model = Model(architecture, *tables)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    for part in ("token_embedder", "encoder"):
        # The published models are older than PyTorch's zip format.
        state = getattr(model, part).state_dict()
        torch.save(state, folder / f"{part}.pkl", _use_new_zipfile_serialization=False)

    # An Embedder keeps its LSTM's state, so each sentence gets a new one.
    layers = [Embedder(str(folder)).sents2elmo([s], output_layer=-2)[0] for s in SENTENCES]
    vectors = [word.astype(float).round(6).tolist() for s in layers for word in s.swapaxes(0, 1)]
    expected = {"sentences": SENTENCES, "vectors": vectors}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
