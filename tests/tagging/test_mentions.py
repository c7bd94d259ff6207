"""Near misses, all mentions, and phrases that must get a label."""

import json
from types import SimpleNamespace

import pytest
import toy
from toy import assert_one_error, marked, spans

from laminer import Document, Entity, LaminerError, Tagger
from laminer.formats.phrases import labels_by_phrase, read_phrases
from laminer.tagging.mentions import PhraseRules, with_all_mentions


def test_a_threshold_filters_above_a_half_and_adds_near_misses_below(english):
    text = "Washington beat Jordan in Paris."
    best = english.tag(text).entities
    surest = max(entity.score for entity in best)
    assert english.tag(text, min_score=surest).entities == tuple(
        e for e in best if e.score == surest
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
    entities = with_all_mentions(document, document.entities)
    assert spans(Document(document.text, tuple(entities))) == spans(marked(expected))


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
    rules = PhraseRules([("aspirin", "DRUG"), ("aspirin forte", "BRAND"), ("Norway", "LAND")])
    document = marked(found)
    entities = rules.apply(document, document.entities)
    assert spans(Document(document.text, tuple(entities))) == expected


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
        ("a.csv", "aspirin;DRUG\n", "semicolons"),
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


def test_the_command(file, toy_model):
    arguments = ["tag", "--model", toy_model, "--text", "Call Karl. so KARL and aspirin"]
    drugs = file("aspirin\n", "MEDICINE.txt")
    result = toy.run(*arguments, "--phrases", drugs, "--all-mentions", "--labels", "PER,MEDICINE")
    found = [(e["text"], e["label"]) for e in json.loads(result.stdout)["entities"]]
    assert found[0] == ("Karl", "PER")
    assert found[-1] == ("aspirin", "MEDICINE")
    assert_one_error(toy.run(*arguments, "--phrases", "nothing.txt"), "nothing.txt")


def test_of_two_networks_the_surer_entity_stands():
    def finder(*found):
        entities = [Entity(a, b, label, score=score) for a, b, label, score in found]
        find = lambda texts, _: ((Document("Ann has flu"), entities) for _ in texts)  # noqa: E731
        return SimpleNamespace(find=find)

    later = finder((0, 3, "ILL", 0.7), (8, 11, "ILL", 0.9))
    earlier = finder((0, 3, "PER", 0.95), (4, 11, "PER", 0.6))
    tagger = Tagger(later, [(earlier, ["PER"], None)])
    assert spans(tagger.tag("any")) == [(0, 3, "PER"), (8, 11, "ILL")]
    assert spans(tagger.tag("any", min_score=0.92)) == [(0, 3, "PER")]
