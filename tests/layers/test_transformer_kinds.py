"""Hugging Face encoders that differ from BERT."""

from pathlib import Path

import numpy as np
import pytest
import tiny_encoders
import toy
import transformers
from encoder_checks import load, passage
from trainers import SMALL

import laminer
from laminer import LaminerError
from laminer.store.folder import ModelFolder
from laminer.training.data.feature_cache import digest_encoder
from laminer.training.warm_start.inheritance import settings_from

TEXT = passage("Zoe won in Oslo .", "Karl left")


@pytest.fixture(scope="module")
def modernbert(tmp_path_factory):
    return tiny_encoders.modernbert(tmp_path_factory.mktemp("modernbert"))


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("modernbert", {"cls_token_id": 0, "sep_token_id": 2}),
        ("eurobert", {"mask_token_id": 3}),
        ("megatron-bert", {}),
        ("roberta-prelayernorm", {}),
        ("xlm-roberta-xl", {}),
        ("roberta", {}),
    ],
)
def test_layers_are_mixed_at_the_scale_that_each_has_as_the_last(kind, changes, tmp_path):
    folder = tiny_encoders.roberta(tmp_path, kind, **changes)
    alone = [load(folder, encoder_layers=[layer]).read(TEXT) for layer in (1, 2, 3)]
    mixed = load(folder, encoder_layers=[1, 2, 3]).read(TEXT)
    np.testing.assert_allclose(mixed, np.mean(alone, axis=0), atol=1e-5)


def test_only_the_final_norm_that_an_encoder_has_changes_its_digest(modernbert, encoders):
    for folder, differs in [(modernbert, True), (encoders["bert"], False)]:
        on, off = (load(folder, use_final_norm=use) for use in (True, False))
        assert (digest_encoder(on) != digest_encoder(off)) == differs
        assert np.array_equal(on.read(TEXT), off.read(TEXT)) != differs


@pytest.mark.parametrize("preset", ["accurate", "taglm"])
def test_a_released_model_is_fine_tuned_on_the_features_that_it_learned_from(preset):
    old = ModelFolder.open(Path(__file__).parents[1] / "stored/presets" / preset)
    _, settings = settings_from(old, None, None, {"encoder": old.manifest.settings["encoder"]})
    assert (settings.use_final_norm, settings.encoder_context) == (False, "document")


@pytest.mark.parametrize("layers", [[], [1]])
@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        ("bertweet", "BertweetTokenizer is written in Python"),
        ("longformer", "attention in chunks cannot be exported to ONNX"),
    ],
)
def test_an_encoder_is_refused_for_the_true_reason(kind, reason, layers, tmp_path):
    with pytest.raises(LaminerError, match=reason):
        load(getattr(tiny_encoders, kind)(tmp_path), encoder_layers=layers)


@pytest.mark.slow
def test_an_unfamiliar_encoder_that_does_not_export_is_refused_before_training(
    tmp_path, monkeypatch
):
    folder, forward = tiny_encoders.roberta(tmp_path, "electra"), transformers.ElectraModel.forward

    def branches_on_its_input(model, pieces, *args, **options):
        return forward(model, pieces if pieces.any() else pieces + 1, *args, **options)

    monkeypatch.setattr(transformers.ElectraModel, "forward", branches_on_its_input)
    steps = []
    with pytest.raises(LaminerError, match=r"Cannot use the encoder .* cannot be exported to ONNX"):
        laminer.train(
            toy.corpus(9), settings=toy.TINY | {"encoder": str(folder)}, progress=steps.append
        )
    assert steps == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["modernbert", "electra"])
def test_it_is_trained_and_exported(kind, modernbert, tmp_path):
    folder = modernbert if kind == "modernbert" else tiny_encoders.roberta(tmp_path, kind)
    settings = SMALL["transformer"] | {"encoder": str(folder), "encoder_layers": [1, 2]}
    documents = [toy.marked("[Karl|PER] won in [Oslo|LOC].")] * 16
    tagger = laminer.train(
        documents,
        preset="transformer",
        settings=settings | {"dev_share": 0.0},
        epochs=20,
        progress=False,
    )
    assert [entity.text for entity in tagger.tag(documents[0].text).entities] == ["Karl", "Oslo"]
