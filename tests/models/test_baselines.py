"""What is particular to each baseline. All of them also pass the contract."""

import pytest
import torch
from toy import marked
from trainers import start

from laminer import Document, LaminerError
from laminer.features.vectors import WholeWordVectors
from laminer.features.vocabulary import Vocabulary
from laminer.layers.characters.spelling import CharacterKinds, letter_case, spelling_hashes
from laminer.layers.tuned_vectors import TunedVectors
from laminer.settings import resolve_settings
from laminer.settings.baselines import CollaboNetSettings, ContextualStringsSettings
from laminer.training.loop.optimizer import share_of_peak

FEATURES = ["flags", "p2", "p3", "p4", "p5", "s2", "s3", "s4", "s5", "letters", "pattern", "short"]
CORPORA = [
    Document("Karl saw Oslo", marked(markup).entities, labels=frozenset([label]))
    for markup, label in (("[Karl|PER] saw Oslo", "PER"), ("Karl saw [Oslo|LOC]", "LOC"))
]


def spelled(*words):
    vocabulary = Vocabulary("".join(set("".join(words))), (), WholeWordVectors.empty())
    characters = torch.from_numpy(vocabulary.encode(words)["characters"])
    return characters, CharacterKinds(vocabulary)(characters)


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("walking", "walked", "flags p2 p3 p4 short"),
        ("walking", "talking", "flags s2 s3 s4 s5 pattern short"),
        ("I.B.M", "IBM", "letters"),
        ("Ab-12", "Xy-34", "flags pattern short"),
    ],
)
def test_huangs_spelling_features(first, second, shared):
    one, other = spelling_hashes(*spelled(first, second))
    assert [
        name for name, a, b in zip(FEATURES, one, other, strict=True) if a == b
    ] == shared.split()


def test_chiu_and_nichols_five_cases():
    _, kinds = spelled("12", "oslo", "NATO", "Oslo", "iPod")
    assert letter_case(kinds).tolist() == [0, 1, 2, 3, 4]


def test_lample_blanks_only_words_that_occur_once():
    torch.manual_seed(0)
    vocabulary = Vocabulary("", ("often", "once"), WholeWordVectors.empty(), n_singletons=1)
    layer = TunedVectors(vocabulary, scale=1, blank_singleton_prob=0.5)
    ids = torch.tensor([1, 2]).repeat(500)
    often, once = (
        layer({"frequent_words": ids, "vectors": torch.ones(1000, 1)}).view(-1, 2).mean(0).tolist()
    )
    assert (often, once) == (1, pytest.approx(0.5, abs=0.06))


def test_schedules():
    scores = [{"dev_f1": f1} for f1 in (0.5, 0.6, 0.6, 0.5, 0.6, 0.4, 0.7)]
    flair = ContextualStringsSettings(encoder="any")
    assert [share_of_peak(flair, 0.5, scores[:n]) for n in (5, 6, 7)] == [1, 0.5, 0.5]
    assert share_of_peak(CollaboNetSettings(), 0.5, scores[:2]) == 0.95**2


@pytest.mark.parametrize("done", [0.1, 0.9])
def test_in_collabonet_only_the_target_learns_and_later_it_hears_the_others(done):
    trainer = start(CORPORA * 2, preset="collabonet", dropout=0.0, character_dropout=0.0)
    network, own = trainer.network, trainer.corpus.examples[:1]
    network.begin_step({0}, done)
    before = trainer._loss(own)
    before.backward()
    target, collaborator = network.models
    assert target.scores.weight.grad.any()
    assert all(parameter.grad is None for parameter in collaborator.parameters())
    assert not network.crf.transitions.grad[1].abs().gt(1e-9).any()
    collaborator.lstm.rnn.bias_ih_l0.data += 1
    assert (trainer._loss(own) != before) == (done > 0.5)


def test_what_cannot_be_built_is_refused():
    with pytest.raises(LaminerError, match="needs two or more"):
        start(CORPORA[:1], preset="collabonet")
    with pytest.raises(LaminerError, match="laminer pretrain"):
        resolve_settings("contextual-strings", None, {})
