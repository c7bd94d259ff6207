"""Learning rates, early stopping, and what a batch holds."""

import numpy as np
import pytest
import toy
from toy import marked
from trainers import start

from laminer.features.passages import Passage
from laminer.settings.presets import MultiContextSettings
from laminer.text.tokens import tokenize
from laminer.training.data.epochs import Epochs
from laminer.training.loop.optimizer import share_of_peak, stops_early


def history(*scores):
    return [{"steps": 100 * n, "dev_f1": f1} for n, f1 in enumerate(scores, 1)]


@pytest.mark.parametrize(
    ("changes", "scores", "stops"),
    [
        ({}, (0.5, 0.7, 0.6), False),
        ({}, (0.5, 0.7, 0.6, 0.7), True),
        ({}, (0.5, 0.7, 0.6, 0.8, 0.7), False),
        ({}, (None, None, None, None), False),
        ({"patience": 0}, (0.9, 0.1, 0.1, 0.1, 0.1), False),
        ({"min_steps": 400}, (0, 0, 0, 0, 0), False),
        ({"min_steps": 400}, (0, 0, 0, 0, 0, 0), True),
    ],
)
def test_a_run_stops_when_dev_f1_has_not_risen_for_patience_epochs(changes, scores, stops):
    settings = {"schedule": "constant", "patience": 2, "min_steps": 1} | changes
    assert stops_early(MultiContextSettings(**settings), history(*scores)) == stops


def test_with_steps_it_first_tries_the_lower_rates():
    settings = MultiContextSettings(patience=1, min_steps=1)
    epochs = history(0.5, 0.4, 0.6, 0.6, 0.6)
    assert [share_of_peak(settings, 0.1, epochs[:n]) for n in range(5)] == [1, 1, 0.1, 0.1, 0.01]
    assert [stops_early(settings, epochs[:n]) for n in (4, 5)] == [False, True]
    assert [share_of_peak(settings, n / 30, []) for n in (19, 20, 25)] == [1, 0.1, 0.01]


def test_a_trainer_stops_early_and_keeps_its_curve():
    options = {"epochs": 200, "patience": 2, "min_steps": 20, "schedule": "constant"}
    reports = []
    trainer = start(toy.corpus(40), [marked("Call [Karl|PER].")], **options).fit(reports.append)
    assert 3 <= len(trainer.history) == reports[-1].epoch < 30
    assert reports[-1].done == 1


def test_batches_of_like_length_hold_each_sentence_once():
    def batches(group):
        trainer = start(toy.corpus(300), preset="bilstm-crf", group_by_length=group)
        drawn = Epochs(trainer.corpus, (), trainer.settings).batches(0, np.random.default_rng(0), 1)
        return [[tuple(example.passage.words) for example in batch] for batch in drawn]

    plain, grouped = batches(False), batches(True)
    assert sorted(s for b in plain for s in b) == sorted(s for b in grouped for s in b)
    steps_plain, steps_grouped = (sum(max(map(len, b)) for b in own) for own in (plain, grouped))
    assert steps_grouped < 0.6 * steps_plain


@pytest.mark.parametrize(("changes", "longest"), [({}, 1600), ({"passage_tokens": 400}, 400)])
def test_the_context_models_train_on_the_passages_that_they_tag(changes, longest):
    document = marked("We met [Karl|PER] in [Oslo|LOC] today and so on.\n\n" * 160)
    trainer = start([document], preset="multi-context", **changes)
    whole = Passage.of(tokenize(document, trainer.corpus.tokenizer))
    tagged = [w.read_end - w.read_start for w in trainer.network.window_settings.passages(whole)]
    assert list(map(len, trainer.corpus.examples)) == tagged
    assert max(tagged) == longest
