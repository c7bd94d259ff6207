"""Kinds of mistake, thresholds, calibration, comparisons and suspects."""

import dataclasses
import json
from functools import partial

import numpy as np
import pytest
import toy
from toy import assert_one_error, marked

import laminer
from laminer import Document, Entity, LaminerError
from laminer.analysis import mistakes
from laminer.analysis.confidence import Ranking
from laminer.analysis.suspects import suspects

GOLD = marked("[Karl|PER] met [Mara Voss|PER] in [Oslo|LOC] on Monday at [ACME|ORG]")
GUESS = marked("[Karl|PER] met Mara [Voss|PER] in [Oslo|ORG] on [Monday|LOC] at ACME")


def scored(document, *scores):
    pairs = zip(document.entities, scores, strict=True)
    return Document(document.text, tuple(dataclasses.replace(e, score=s) for e, s in pairs))


def test_each_entity_has_one_outcome():
    found = list(mistakes.outcomes([GOLD], [GUESS]))
    kinds = ["correct", "wrong boundary", "wrong type", "spurious", "missed"]
    assert [outcome.kind for outcome in found] == kinds
    table = mistakes.confusions(found)
    assert table[("LOC", "ORG")] == table[("PER", None)] == table[(None, "PER")] == 1
    assert sum(n for (gold, _), n in table.items() if gold) == len(GOLD.entities)


def test_seen_and_unseen_names():
    names = mistakes.name_keys([marked("[KARL|PER] and [Mara\nVoss|PER]")])
    seen, unseen = mistakes.by_familiarity([GOLD], [GUESS], names)
    assert (seen.gold, seen.correct, unseen.gold, unseen.predicted) == (2, 1, 2, 3)


def test_thresholds_and_calibration_error():
    guess = scored(
        marked("[Karl|PER] met [Mara Voss|PER] in [Oslo|ORG] on Monday at [ACME|ORG]"),
        0.95,
        0.95,
        0.65,
        0.35,
    )
    ranking = Ranking.of([GOLD], [guess])
    assert ranking.for_precision(0.9) == (0.95, 1, 0.5)
    assert ranking.for_precision(0.7) == ranking.for_recall(0.6) == (0.35, 0.75, 0.75)
    assert ranking.for_recall(0.8) is None
    assert ranking.calibration_error() == pytest.approx((2 * 0.05 + 0.65 + 0.65) / 4)
    assert Ranking.of([GOLD], [GUESS]) is None


def test_the_threshold_that_evaluate_gives_does_what_it_says(data, english, tmp_path):
    gold = laminer.read(data / "corpora/conll2003-en/eng.testa")[:40]
    laminer.write(gold, tmp_path / "gold.jsonl")
    result = toy.run(
        "evaluate", tmp_path / "gold.jsonl", "--json", "--precision", 0.99, "--recall", 0.985
    )
    fields = json.loads(result.stdout)
    assert fields["recall"] < 0.985
    for aim, wanted in (("precision", 0.99), ("recall", 0.985)):
        point = fields[f"threshold_for_{aim}"]
        report = laminer.evaluate(gold, english.tag_many(gold, min_score=point["min_score"]))
        assert getattr(report, aim) == pytest.approx(point[aim])
        assert point[aim] >= wanted


def test_a_model_does_not_differ_from_itself():
    result = laminer.compare([GOLD, GUESS] * 6, [GUESS] * 12, [GUESS] * 12)
    assert (result.difference, result.interval, result.significant) == (0, (0, 0), False)
    assert result.fixed == result.broken == ()


def test_what_was_fixed_and_broken():
    better = marked("Karl met [Mara Voss|PER] in [Oslo|LOC] on Monday at [ACME|ORG]")
    result = laminer.compare([GOLD] * 10, [GUESS] * 10, [better] * 10)
    assert result.significant
    assert result.difference == pytest.approx(6 / 7 - 1 / 4)
    assert {(c.entity.text, c.is_gold) for c in result.broken} == {("Karl", True)}
    assert len(result.fixed) == 60
    with pytest.raises(LaminerError, match="needs 10"):
        laminer.compare([GOLD], [GUESS], [better])


@pytest.mark.parametrize("n_documents", [10, 100])
def test_the_error_rate_holds_in_simulation(benchmark_module, n_documents):
    trial = benchmark_module("accuracy.false_alarms").differs
    differs = partial(trial, np.random.default_rng(0), n_documents)
    assert 0.02 < np.mean([differs(0) for _ in range(600)]) < 0.07
    assert np.mean([differs(0.25) for _ in range(20)]) > 0.8


def test_the_command_takes_models_and_files_and_refuses_other_texts(toy_model, tmp_path):
    gold, blank, other = (tmp_path / f"{name}.jsonl" for name in ("gold", "blank", "other"))
    documents = toy.corpus(30, seed=3)
    laminer.write(documents, gold)
    laminer.write([Document(d.text) for d in documents], blank)
    laminer.write([*documents[:7], Document(documents[7].text + "!"), *documents[8:]], other)
    assert "B is better" in toy.run("compare", gold, blank, toy_model).stdout
    same = json.loads(toy.run("compare", gold, toy_model, toy_model, "--json").stdout)
    assert (same["difference"], same["significant"]) == (0, False)
    refused = toy.run("compare", gold, blank, other)
    assert_one_error(refused, "other.jsonl, line 8", f"character {len(documents[7].text)}")


def test_suspects_are_ranked_by_how_much_the_model_prefers_its_own_reading():
    candidates = scored(GUESS, 0.99, 0.7, 0.98, 0.9)
    candidate = Entity(9, 18, "PER", score=0.25)
    found = suspects(GOLD, Document(GOLD.text, (*candidates.entities, candidate)))
    assert {suspect.kind: suspect.score for suspect in found} == {
        "wrong boundary": 0.45,
        "wrong type": 0.98,
        "unlabelled": 0.9,
        "not an entity": 0.8,
    }


def test_of_labels_that_were_merged_the_surest_counts():
    merged = Document("Oslo", (Entity(0, 4, "X", score=0.9), Entity(0, 4, "X", score=0.01)))
    assert Ranking.of([marked("[Oslo|X]")], [merged]).curve() == [(0.9, 1, 1)]
