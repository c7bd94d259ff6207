"""What the network can learn. These stop before the export, which is slow and tested elsewhere."""

import numpy as np
import pytest
import torch
import toy
from toy import invented_names, marked, spans
from trainers import finish, start

import laminer
from laminer import Document, Entity
from laminer.settings.presets import FastSettings
from laminer.training.export.calibration import fit_temperature


def test_a_seed_fixes_the_weights():
    def weights(seed):
        trainer = start(toy.corpus(20), epochs=2, seed=seed)
        finish(trainer)
        return torch.nn.utils.parameters_to_vector(trainer.best.parameters())

    assert weights(1).equal(weights(1))
    assert not weights(1).equal(weights(2))


def test_the_best_epoch_is_kept_and_not_the_last():
    dev = toy.corpus(20, seed=1)
    trainer = start(toy.corpus(100), dev, epochs=5)
    for _ in range(4):
        trainer.run_epoch()
    for parameter in trainer.network.parameters():
        torch.nn.init.normal_(parameter)  # ruins the last epoch
    tagger = finish(trainer)
    scores = [entry["dev_f1"] for entry in trainer.history]
    assert scores[-1] < max(scores) == laminer.evaluate(dev, tagger.tag_many(dev)).f1


@pytest.mark.parametrize(("n_dev_entities", "kept"), [(299, 5), (300, 2)])
def test_a_small_dev_set_chooses_only_among_late_epochs(n_dev_entities, kept):
    dev = [marked(f"We met [Mara|PER] {number} times") for number in range(n_dev_entities)]
    trainer = start(toy.corpus(20), dev, epochs=6)
    scores = [0.5, 0.9, 0.6, 0.7, 0.8, 0.7]
    trainer.history = [{"epoch": n, "dev_f1": f1} for n, f1 in enumerate(scores, 1)]
    assert trainer.best_epoch == kept


@pytest.mark.slow
def test_a_hundred_short_texts_get_enough_steps():
    names = invented_names(120)
    documents = [
        marked(f"We met [{name}|PER] there today" if n % 2 else f"They flew to [{name}|LOC] again")
        for n, name in enumerate(names)
    ]
    trainer = start(documents[:100], learning_rate=FastSettings().learning_rate)
    report = laminer.evaluate(documents[100:], finish(trainer).tag_many(documents[100:]))
    assert trainer.steps >= 450
    assert report.f1 == 1


@pytest.mark.slow
def test_a_far_mention_decides_a_names_type():
    def document(number, name):
        clue, label = [("Sir", "PER"), ("In", "LOC")][number % 2]
        return marked(f"{clue} [{name}|{label}]\n\n{'so on . ' * 4}\n\nAsk [{name}|{label}]")

    documents = [document(n, name) for n, name in enumerate(invented_names(220))]
    # Rows this short keep the two mentions apart in training; in the test, 300 words do.
    tagger = finish(start(documents[:200], epochs=12, row_tokens=6, batch_tokens=100))
    tests = [Document(d.text.replace("so on . ", "so on . " * 25)) for d in documents[200:]]
    found = [document.entities[-1].label for document in tagger.tag_many(tests)]
    assert found == ["PER", "LOC"] * 10


def test_a_word_unseen_in_training_is_known_by_its_vector(file):
    names, generator = invented_names(120), np.random.default_rng(0)
    rows = generator.normal(size=(120, 6)) * 0.2 + np.resize([[1], [-1]], (120, 1))
    table = "".join(f"{n} {' '.join(map(str, row))}\n" for n, row in zip(names, rows, strict=True))
    documents = [marked(f"Ask [{name}|{'AB'[n % 2]}] now") for n, name in enumerate(names)]
    tagger = finish(start(documents[:100], vectors=str(file(table, "v.txt")), epochs=15))
    assert laminer.evaluate(documents[100:], tagger.tag_many(documents[100:])).f1 == 1


def test_nested_entities():
    nested = Document("The Bank of Norway won", (Entity(4, 18, "ORG"), Entity(12, 18, "LOC")))
    tagger = finish(start([nested, marked("[Norway|LOC] won")] * 30, epochs=25))
    assert spans(tagger.tag(nested.text)) == spans(nested)


@pytest.mark.slow
def test_a_hundred_labels_with_awkward_names():
    labels = ["O", "I", "B-cell", *(f"L{n}" for n in range(97))]
    documents = [marked(f"see [{n}|{l}]") for n, l in zip(invented_names(100), labels, strict=True)]  # noqa: E741
    tagger = finish(start(documents + documents[:3] * 30, epochs=25))
    assert set(tagger.labels) == set(labels)
    assert [tagger.tag(d.text).entities[0].label for d in documents[:3]] == labels[:3]


def test_the_temperature_rises_for_an_overconfident_model():
    right, wrong = marked("[Oslo|LOC] won"), marked("[Oslo|ORG] won")
    trainer = start([right] * 60 + [marked("[Acme|ORG] lost")] * 60, epochs=20)
    finish(trainer)
    assert fit_temperature(trainer, [right] * 100, ()) <= 1
    assert fit_temperature(trainer, [right] * 70 + [wrong] * 30, ()) > 2


def test_divergence_is_an_error_with_a_remedy():
    with pytest.raises(laminer.LaminerError, match="learning_rate"):
        finish(start(toy.corpus(20), epochs=5, learning_rate=1e6))
