"""What training makes of its documents before the first step."""

import dataclasses

import numpy as np
import pytest
import toy
from toy import marked

import laminer
from laminer import Document, Entity, LaminerError
from laminer.settings.presets import FastSettings
from laminer.text.tagset import TagSet
from laminer.text.tokens import TokenizerSettings
from laminer.training.data.augmentation import Augmenter
from laminer.training.data.corpus import MAX_LABELS, prepare_corpus
from laminer.training.data.dev_split import split_dev
from laminer.training.data.examples import make_examples

SETTINGS = FastSettings(vectors="none", dev_share=0.0)


def names(example):
    words = example.passage.words
    return [(" ".join(words[a:b]), label) for layer in example.layers for a, b, label in layer]


def test_a_space_is_trimmed_and_a_span_inside_a_token_is_reported(tmp_path, caplog):
    laminer.write([marked("Visit[ Oslo|LOC]"), marked("pro[Oslo|LOC] talk")], tmp_path / "a.jsonl")
    first, second = make_examples(laminer.read(tmp_path / "a.jsonl"), TokenizerSettings(), 2)
    assert (names(first), names(second)) == ([("Oslo", "LOC")], [])
    assert "a.jsonl, line 2: 'Oslo' (3-7) starts or ends inside a token" in caplog.text
    assert second.allowed_tags(TagSet(("LOC",)), 1).sum(axis=(1, 2)).tolist() == [5, 1]


def test_overlaps_that_cannot_be_learned_are_counted(caplog):
    entities = (Entity(0, 3, "A"), Entity(2, 3, "B"), Entity(2, 5, "C"), Entity(6, 10, "D"))
    [example] = make_examples(
        [Document("a b c d\n\ne", entities)], TokenizerSettings(), max_nesting=1
    )
    assert names(example) == [("a b", "A")]
    for cause in ("nested more than 1 deep", "partly overlaps", "a blank line"):
        assert cause in caplog.text


def test_labels_that_nobody_looked_for_stay_possible():
    document = dataclasses.replace(marked("Mara took [aspirin|DRUG]"), labels=frozenset({"DRUG"}))
    tags = TagSet(("DRUG", "PER"))
    mara, _, aspirin = make_examples([document], TokenizerSettings(), 1)[0].allowed_tags(tags, 1)[
        :, 0
    ]
    assert tags.label_of[mara].tolist() == [1, -1, 1, 1, 1]
    assert np.flatnonzero(aspirin).tolist() == tags.spell("DRUG", 1)


@pytest.mark.slow
def test_a_corpus_with_a_new_label_does_not_erase_the_old_one(tmp_path):
    people, drugs = tmp_path / "people.jsonl", tmp_path / "drugs.conll"
    laminer.write([marked(f"[Mara|PER] took {what}") for what in ("tea", "it")] * 5, people)
    laminer.write([marked("Mara took [aspirin|DRUG]")] * 30, drugs)

    options = {"settings": toy.TINY | {"dev_share": 0.0}, "epochs": 30, "progress": False}
    tagger = laminer.train([people, drugs], annotates={drugs: ["DRUG"]}, **options)
    assert [entity.label for entity in tagger.tag("Mara took aspirin").entities] == ["PER", "DRUG"]


def test_one_huge_document_is_cut_into_bounded_pieces_that_keep_every_name():
    corpus = prepare_corpus([marked("so [Mara Ines Voss|PER] " * 25_000)], None, SETTINGS)
    assert max(map(len, corpus.examples)) < 1500
    assert sum(len(names(example)) for example in corpus.examples) >= 25_000
    assert {name for e in corpus.examples for name in names(e)} == {("Mara Ines Voss", "PER")}


def test_equal_texts_stay_on_one_side_and_rare_labels_in_training():
    documents = [marked(f"[Oslo|LOC] won {n}") for n in range(30)] * 3 + [marked("[x|RARE]")]
    for seed in range(10):
        training, dev = split_dev(documents, 0.5, seed)
        assert (len(training), len(dev)) == (43, 48)
        assert not {d.text for d in training} & {d.text for d in dev}
        assert documents[-1] in training


def test_a_single_long_document_still_gives_a_dev_set():
    document = marked("".join(f"Then [Mara Voss|PER] won game {n}. " for n in range(1000)))
    training, dev = split_dev([document], 0.1, 0)
    assert 50 < sum(len(piece.entities) for piece in dev) < 200
    assert [e.text for piece in training + dev for e in piece.entities] == ["Mara Voss"] * 1000


def test_too_little_text_is_all_trained_on(caplog):
    assert split_dev(toy.corpus(3), 0.1, 0) == (toy.corpus(3), [])
    assert "no dev scores" in caplog.text


def test_swapped_names_keep_their_label_and_agree_within_a_passage():
    documents = [
        marked("[Oslo|L] met [Karl|P]. Yes, [Oslo|L] did"),
        marked("[New York|L] [Ines B|P]"),
    ]
    examples = make_examples(documents, TokenizerSettings(), 1)
    settings = FastSettings(swap_names_prob=0.9, capitals_prob=0.0, lower_case_prob=0.0)
    seen = set()
    for seed in range(20):
        example = Augmenter(examples, settings)(examples[0], np.random.default_rng(seed))
        place, person, again = names(example)
        assert place == again
        assert example.passage.words[example.passage.sentence_starts[1]] == "Yes"
        assert len(example.passage.spacing) == len(example)
        seen |= {place, person}
    assert seen == {("Oslo", "L"), ("New York", "L"), ("Karl", "P"), ("Ines B", "P")}


def test_names_are_not_swapped_between_corpora_that_mark_other_labels():
    documents = [
        marked("[Oslo|LOC] is [Norwegian|MISC]"),
        dataclasses.replace(marked("[Bergen|LOC] too"), labels=frozenset({"LOC", "MISC"})),
        dataclasses.replace(marked("[Russian|LOC] jets"), labels=frozenset({"LOC"})),
    ]
    examples = make_examples(documents, TokenizerSettings(), 2)
    settings = FastSettings(swap_names_prob=0.9, capitals_prob=0.0, lower_case_prob=0.0)
    augment, generator = Augmenter(examples, settings), np.random.default_rng(0)
    places = [{names(augment(e, generator))[0][0] for _ in range(30)} for e in examples]
    assert places == [{"Oslo", "Bergen"}, {"Oslo", "Bergen"}, {"Russian"}]


def test_the_bundled_vectors_are_the_default_and_warn_when_they_cover_little(caplog):
    corpus = prepare_corpus([marked("[Oslo|LOC] is a city")], None, FastSettings())
    assert corpus.vocabulary.vectors.lookup(["Bergen"]).any()
    assert "cover only" not in caplog.text
    prepare_corpus([marked("[ოსლო|LOC] ნორვეგიის დედაქალაქია")], None, FastSettings())
    assert "cover only 0%" in caplog.text
    assert "--vectors" in caplog.text


def test_unannotated_documents_are_left_out_and_counted(caplog):
    corpus = prepare_corpus([marked("[a|X]"), Document("b", annotated=False)], None, SETTINGS)
    assert len(corpus.examples) == 1
    assert "1 training document(s) are not annotated" in caplog.text


def test_too_many_labels():
    with pytest.raises(LaminerError, match="at most 250"):
        prepare_corpus([marked(f"[a|L{n}]") for n in range(MAX_LABELS + 1)], None, SETTINGS)
