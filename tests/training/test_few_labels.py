"""The base model, weak labels, unlabelled text and rehearsal."""

import dataclasses

import pytest
import toy
from toy import assert_one_error, marked, run
from trainers import fine_tuning

import laminer
from laminer import Document, LaminerError, TagOptions
from laminer.settings.presets import AmffSettings, FastSettings
from laminer.store.folder import ModelFolder
from laminer.training.data.rehearsal import with_rehearsal_rates
from laminer.training.data.training_data import prepare_data
from laminer.training.loop.in_memory import fit_tagger
from laminer.training.semi_supervised.self_training import SelfTraining
from laminer.training.warm_start.base import default_start
from laminer.training.warm_start.inheritance import settings_from

PARTIES = [
    marked(template.format(f"[{party}|PARTY]"))
    for party in ("Labour Party", "Liberal Democrats", "Green Party", "Conservative Party")
    for template in ("The {} won the election in Wales.", "Anna Berg joined the {} in May.")
]


def found(tagger, text):
    return [(entity.text, entity.label) for entity in tagger.tag(text).entities]


def raw(documents):
    return [Document(document.text, annotated=False) for document in documents]


def from_base(**changes):
    base = ModelFolder.open("english-base")
    return base, settings_from(base, None, None, {"dev_share": 0.0} | changes)[1]


def test_only_a_small_english_run_of_the_default_network_starts_from_the_base():
    assert default_start(FastSettings(), PARTIES).is_base
    for settings in (FastSettings(word_width=64), FastSettings(vectors="none"), AmffSettings()):
        assert default_start(settings, PARTIES) is None
    assert default_start(FastSettings(), [marked("Die [SPD|PARTY] gewann die Wahl.")]) is None
    assert default_start(FastSettings(), PARTIES * 2000) is None


def test_a_new_label_starts_from_the_bases_label_for_its_names():
    base, settings = from_base()
    gold = [marked("She has [asthma|ILL] and [diabetes|ILL], and he died of [malaria|ILL].")]
    data = prepare_data(gold, None, settings, base)
    assert data.corpus.tags.labels == ("ILL",)
    assert data.start.sources["ILL"] == {"DISEASE": 1.0}
    assert not data.start.kept


def test_what_a_list_does_not_match_is_unknown_and_not_outside():
    base, settings = from_base()
    texts = [
        "Patients with breast cancer or malaria were treated in the clinic.",
        "He was diagnosed with tuberculosis and diabetes after the trip.",
    ]
    rules = TagOptions(phrases=dict.fromkeys(["cancer", "malaria", "diabetes"], "ILL"))
    data = SelfTraining([], None, list(map(Document, texts)), rules, base)(settings)
    allowed = {
        word: set(row.nonzero()[0].tolist())
        for example in data.pseudo_labelled
        for word, row in zip(
            example.passage.words, example.allowed_tags(data.corpus.tags, 1)[:, 0], strict=True
        )
    }
    tags = data.corpus.tags
    assert allowed["malaria"] == set(tags.spell("ILL", 1))
    assert [allowed["breast"], allowed["cancer"]] == [{tag} for tag in tags.spell("ILL", 2)]
    assert len(allowed["tuberculosis"]) == len(tags)
    assert allowed["trip"] == allowed["the"] == {tags.outside}


@pytest.mark.slow
def test_a_teacher_labels_the_raw_text_and_rules_add_their_labels():
    settings = FastSettings(**toy.TINY, dev_share=0.0, epochs=12)
    rules = TagOptions(phrases={"team": "GROUP"})
    texts = toy.corpus(60, seed=3)
    data = SelfTraining(toy.corpus(80), None, raw(texts), rules, None)(settings)
    by_text = {document.text: document for document in data.teacher_texts}
    taught = [by_text[document.text] for document in texts]
    gold = [dataclasses.replace(d, labels=frozenset(toy.NAMES)) for d in texts]
    assert laminer.evaluate(gold, taught).f1 > 0.8
    assert "GROUP" in data.corpus.tags.labels
    assert all("GROUP" not in example.labels for example in data.corpus.examples)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to learn"),
        ({"unlabelled": raw(PARTIES)}, "nothing to learn"),
        ({"data": PARTIES, "phrases": {"a": "B"}}, "add --unlabelled"),
        ({"data": PARTIES, "unlabelled": raw(PARTIES)}, "all in the annotated data"),
        ({"unlabelled": raw(PARTIES), "phrases": {"zebra": "B"}}, "No phrase or pattern matches"),
        ({"data": PARTIES, "settings": {"teacher_encoder": "a/b"}}, "teacher_encoder needs"),
    ],
)
def test_sources_that_do_not_fit_together_are_refused(arguments, message):
    with pytest.raises(LaminerError, match=message):
        laminer.train(**arguments)


def test_the_command_asks_for_data(tmp_path):
    assert_one_error(run("train", "-o", tmp_path / "model"), "nothing to learn")


@pytest.mark.slow
def test_a_narrower_label_joins_the_old_ones_in_one_network():
    trainer = fine_tuning("english", PARTIES * 3, epochs=4)
    start, labels = trainer.data.start, trainer.corpus.tags.labels
    assert (start.kept, start.replaced) == (set(), set())
    assert start.summary(labels) == "Kept LOC, MISC, ORG, PER."
    tagger = fit_tagger(trainer.data, trainer.settings)
    assert found(tagger, "Mara Voss left Microsoft and joined the Labour Party in Oslo.") == [
        ("Mara Voss", "PER"),
        ("Microsoft", "ORG"),
        ("Labour Party", "PARTY"),
        ("Oslo", "LOC"),
    ]


def test_a_model_of_another_field_rehearses_on_the_users_text(toy_model):
    old, gold = ModelFolder.open(toy_model), [marked("Karl ate [figs|FOOD].")] * 5
    _, settings = settings_from(old, None, None, {"dev_share": 0.0})
    assert prepare_data(gold, None, settings, old).start.kept == set(old.manifest.labels)
    data = prepare_data(gold, None, settings, old, raw(toy.corpus(400)))
    assert not data.start.kept
    assert set(data.corpus.tags.labels) == {"FOOD", *old.manifest.labels}
    assert {chunk.label for chunk in data.corpus.examples[0].layers[0]} == {"PER", "FOOD"}
    without = settings.model_copy(update={"rehearse": False})
    assert prepare_data(gold, None, without, old, raw(toy.corpus(400))).start.kept


def test_shared_layers_learn_slowly_only_while_few_texts_are_rehearsed():
    english = ModelFolder.open("english")
    settings = settings_from(english, None, None, {"dev_share": 0.0})[1]
    data = prepare_data(PARTIES, None, settings, english)

    def rates(settings=settings, corpus=data.corpus, start=data.start):
        chosen = with_rehearsal_rates(settings, corpus, start)
        return chosen.learning_rate, chosen.output_learning_rate

    assert rates() == pytest.approx((0.001, 0.009))
    assert rates(start=dataclasses.replace(data.start, rehearsed=frozenset())) == (0.003, None)
    large = dataclasses.replace(data.corpus, examples=data.corpus.examples * 1000)
    assert rates(corpus=large) == (0.003, None)
    assert rates(settings.model_copy(update={"output_learning_rate": 0.002})) == (0.003, 0.002)
