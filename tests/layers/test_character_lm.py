"""Flair's character language models, and those of `laminer pretrain`."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from trainers import finish, start

import laminer
from laminer import Document, LaminerError
from laminer.features.passages import Passage
from laminer.layers.encoders.character_lm_files import DESCRIPTION, read_flair
from laminer.text.tokens import TokenizerSettings, tokenize

FLAIR = Path(__file__).parents[1] / "stored/flair"
SMALL = {"width": 32, "character_width": 12, "sequence_characters": 30, "batch_sequences": 8}


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
def test_equal_to_flairs_own_vectors(zipped):
    expected = json.loads((FLAIR / "expected.json").read_text())
    passage = Passage.of(tokenize(Document.from_tokens(expected["sentences"]), TokenizerSettings()))
    vectors = read_flair(FLAIR if zipped else FLAIR / "legacy").read(passage)[:, 0]
    np.testing.assert_allclose(vectors, expected["vectors"], atol=1e-5)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("zipped", [True, False], ids=["zip", "legacy"])
def test_code_in_a_pickle_is_not_run(tmp_path, zipped):
    trap = {"dictionary": Trap(tmp_path / "sprung")}
    torch.save(trap, tmp_path / "a.pt", _use_new_zipfile_serialization=zipped)
    with pytest.raises(LaminerError, match=r"would run \w+\.mkdir"):
        read_flair(tmp_path)
    assert not (tmp_path / "sprung").exists()


def test_one_direction_is_not_enough(tmp_path):
    shutil.copy(FLAIR / "forward.pt", tmp_path)
    with pytest.raises(LaminerError, match="one forward and one backward"):
        read_flair(tmp_path)


@pytest.mark.slow
def test_pretraining_learns_resumes_exactly_and_serves_any_preset(tmp_path):
    def pretrain(name, **options):
        settings = SMALL | {"learning_rate": 0.02}
        laminer.pretrain(toy.corpus(300), output=tmp_path / name, settings=settings, **options)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    def stop(progress):
        if progress.loss is not None:
            raise KeyboardInterrupt

    whole = pretrain("whole")
    with pytest.raises(KeyboardInterrupt):
        pretrain("pieces", progress=stop)
    assert pretrain("pieces", resume=True) == whole
    assert json.loads(whole[DESCRIPTION])["held_out_losses"][-1] < 1  # letter counts alone give 3
    with pytest.raises(LaminerError, match="--overwrite"):
        pretrain("whole")

    tagger = finish(
        start(toy.corpus(150), preset="taglm", encoder=str(tmp_path / "whole"), epochs=6)
    )
    assert toy.spans(tagger.tag("We met Karl in Oslo today.")) == [(7, 11, "PER"), (15, 19, "LOC")]


@pytest.mark.slow
def test_the_command_refuses_too_little_text(file, tmp_path):
    result = toy.run("pretrain", file("Too short.", "a.txt"), "-o", tmp_path / "lm")
    toy.assert_one_error(result, "too few")
