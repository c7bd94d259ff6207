"""Makes the files beside it, in an environment that has Flair: python make.py

Two tiny language models with random weights, and Flair's own vectors for two sentences.
"""

import json
from functools import partial
from pathlib import Path
from unittest.mock import patch

import torch
from flair.data import Dictionary, Sentence
from flair.embeddings import FlairEmbeddings
from flair.models import LanguageModel

HERE = Path(__file__).parent
SENTENCES = [["Mara", "Voss", "flew", "to", "Zürich", "."], ["Oslo", "won", "€5", "!"]]

(HERE / "legacy").mkdir(exist_ok=True)
torch.manual_seed(0)
sentences = [Sentence(words) for words in SENTENCES]
for name, letters, options in [
    ("forward", "\n .KMNOVYacefhiklmnorstwü", {"nlayers": 1}),
    ("backward", "wvtsronlifeaZVOM. \n", {"nlayers": 2, "nout": 5, "recurrent_type": "GRU"}),
]:
    dictionary = Dictionary()
    for letter in letters:
        dictionary.add_item(letter)
    model = LanguageModel(dictionary, name == "forward", hidden_size=6, embedding_size=4, **options)
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.7)
    model.save(HERE / f"{name}.pt")
    # Flair's published models are older than PyTorch's zip format.
    with patch("torch.save", partial(torch.save, _use_new_zipfile_serialization=False)):
        model.save(HERE / f"legacy/{name}.pt")
    FlairEmbeddings(str(HERE / f"{name}.pt"), name=f"{len(name)}").embed(sentences)

vectors = [[round(x, 6) for x in token.embedding.tolist()] for s in sentences for token in s]
(HERE / "expected.json").write_text(json.dumps({"sentences": SENTENCES, "vectors": vectors}) + "\n")
