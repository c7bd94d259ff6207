"""Skipped where PyTorch has no CUDA."""

import pytest
import torch
import toy
from trainers import SMALL

import laminer

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(
    ("preset", "encoder", "changes"),
    [
        ("fast", None, {}),
        ("fast", "bert", {"fine_tune_encoder": True}),
        ("accurate", "roberta", {"mixed_precision": False}),
        ("amff", None, {}),
        ("multi-context", "elmo", {"fine_tune_encoder": True, "pairwise_crf": True}),
    ],
    ids=str,
)
def test_a_model_trained_on_a_gpu_tags_on_the_cpu(preset, encoder, changes, encoders):
    tagger = laminer.train(
        toy.corpus(200),
        preset=preset,
        encoder=encoder and encoders[encoder],
        settings=SMALL[preset] | changes,
        epochs=10,
        device="cuda",
    )
    gold = toy.corpus(40, seed=1)
    assert laminer.evaluate(gold, tagger.tag_many(gold)).f1 > 0.8  # `amff` does not see line breaks
