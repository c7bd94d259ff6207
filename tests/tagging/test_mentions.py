"""Thresholds, all mentions, phrases that must get a label, and how they are merged."""

import json

import pytest
import toy
from toy import assert_one_error, marked, spans

from laminer import Document, Entity, LaminerError, Tagger
from laminer.formats.phrases import labels_by_phrase, read_phrases


class Fixed:
    """Finds the same entities in every document."""

    def __init__(self, *entities):
        self.entities, self.labels = entities, {entity.label for entity in entities}

    def recognize(self, documents, min_score):
        return (self.entities for _ in documents)


def test_a_threshold_filters_above_a_half_and_adds_candidates_below(english):
    text = "Washington beat Jordan in Paris."
    best = english.tag(text).entities
    highest = max(entity.score for entity in best)
    assert english.tag(text, min_score=highest).entities == tuple(
        e for e in best if e.score == highest
    )
    wide = english.tag(text, min_score=0.01).entities
    assert {(e.start, e.end, e.label) for e in wide} > {(e.start, e.end, e.label) for e in best}
    assert all(entity.score >= 0.01 for entity in wide)
    assert sum(entity.score for entity in wide if entity.start == 0) <= 1
    with pytest.raises(LaminerError, match="from 0 to 1"):
        english.tag(text, min_score=50)


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("[Oslo|LOC], OSLO, Oslo-based, Oslov", "[Oslo|LOC], [OSLO|LOC], [Oslo|LOC]-based, Oslov"),
        ("the [US|LOC] told us", "the [US|LOC] told us"),
        ("[mara voss|PER]: Mara\nVoss", "[mara voss|PER]: [Mara\nVoss|PER]"),
        ("[Mara Voss|PER]. Mara\n\nVoss", "[Mara Voss|PER]. Mara\n\nVoss"),
        ("[Oslo|LOC] and [Oslo Bank|ORG]", "[Oslo|LOC] and [Oslo Bank|ORG]"),
        ("[New York|LOC]. New [York Times|ORG]", "[New York|LOC]. New [York Times|ORG]"),
        ("[José|PER], Jose\u0301", "[José|PER], [Jose\u0301|PER]"),
        ("[北京|LOC]我住在北京", "[北京|LOC]我住在[北京|LOC]"),
    ],
    ids=ascii,
)
def test_all_mentions(found, expected):
    document = marked(found)
    tagged = Tagger([Fixed(*document.entities)]).tag(document.text, all_mentions=True)
    assert spans(tagged) == spans(marked(expected))


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("Took [Aspirin|PER].", [(5, 12, "DRUG")]),
        ("[Take aspirin|PER] forte", [(5, 18, "BRAND")]),
        ("[Bank of Norway|ORG]", [(0, 14, "ORG"), (8, 14, "LAND")]),
        ("norway, Norwayan", []),
    ],
)
def test_listed_phrases_get_their_label(found, expected):
    phrases = {"aspirin": "DRUG", "aspirin forte": "BRAND", "Norway": "LAND"}
    document = marked(found)
    tagged = Tagger([Fixed(*document.entities)]).tag(document.text, phrases=phrases)
    assert spans(tagged) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("DRUG.txt", "aspirin\n\n vitamin C, 5% \n"),
        ("a.tsv", "\ufeffphrase\tlabel\r\naspirin\tDRUG\t\r\nvitamin C, 5%\tDRUG"),
        ("a.csv", 'aspirin, DRUG\n"vitamin C, 5%",DRUG\n,\n'),
    ],
)
def test_phrase_lists_as_people_save_them(file, name, content):
    assert read_phrases([file(content, name)]) == [("aspirin", "DRUG"), ("vitamin C, 5%", "DRUG")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "aspirin\tDRUG\nOslo LOC\n", "line 2: write a phrase and a label"),
        ("a.tsv", "aspirin,DRUG\nOslo,LOC\n", "seem to end in labels"),
        ("a.csv", "label,phrase\nLOC,Oslo\n", "phrases first"),
        ("a.txt", "\n", "no phrases"),
        ("a.jsonl", '{"pattern": "a"}', "a tab"),
        ("a.tsv", "Oslo\tLOC\nOslo\tORG\n", "as LOC and as ORG"),
    ],
)
def test_wrong_phrase_lists(file, name, content, message):
    with pytest.raises(LaminerError, match=message):
        labels_by_phrase(read_phrases([file(content, name)]))


def test_no_phrase_leaves_a_given_sentence(tagger):
    document = Document.from_tokens([["so", "on"], ["and", "so", "on", "and"]])
    assert spans(tagger.tag(document, phrases={"on and": "X"}))[-1:] == [(13, 19, "X")]
    assert all("\n" not in e.text for e in tagger.tag(document, phrases={"on and": "X"}).entities)


def test_a_plain_list_has_no_heading(file):
    assert read_phrases([file("Name\n", "X.txt")]) == [("Name", "X")]


@pytest.mark.slow
def test_the_command(file, toy_model):
    arguments = ["tag", "--model", toy_model, "--text", "Call Karl. so KARL and aspirin"]
    drugs = file("aspirin\n", "MEDICINE.txt")
    result = toy.run(*arguments, "--phrases", drugs, "--all-mentions", "--labels", "PER,MEDICINE")
    found = [(e["text"], e["label"]) for e in json.loads(result.stdout)["entities"]]
    assert found[0] == ("Karl", "PER")
    assert found[-1] == ("aspirin", "MEDICINE")
    assert_one_error(toy.run(*arguments, "--phrases", "nothing.txt"), "nothing.txt")


def test_of_two_networks_the_higher_scoring_entity_is_kept():
    later = Fixed(Entity(0, 3, "ILL", score=0.7), Entity(8, 11, "ILL", score=0.9))
    earlier = Fixed(Entity(0, 3, "PER", score=0.95), Entity(4, 11, "PER", score=0.6))
    tagger = Tagger([later, earlier])
    assert spans(tagger.tag("Ann has flu")) == [(0, 3, "PER"), (8, 11, "ILL")]
    assert spans(tagger.tag("Ann has flu", min_score=0.92)) == [(0, 3, "PER")]
