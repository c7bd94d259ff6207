import dataclasses
import logging

import pytest
from toy import marked

from laminer import Document, Entity, LaminerError
from laminer.analysis.checks import announce_checks, check, check_corpora
from laminer.formats.problems import Problems

CLEAN = [marked(f"[Oslo|LOC] won {n}") for n in range(10)] + [Document("Nothing here")]
LONG = "This sentence is long enough not to recur by chance."


def kinds(**corpora):
    report = check_corpora(corpora, Problems(thorough=True))
    return [problem.kind.name for problem in report.problems]


def places(text, *edges):
    return Document(text, tuple(Entity(start, end, "LOC") for start, end in edges))


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (places("Bank of Lima", (0, 12), (8, 12)), []),
        (marked("pro[Lima|LOC] talk"), ["misaligned"]),
        (marked("Visit[ Lima|LOC]"), ["padded"]),
        (marked("[New\n\nYork|LOC]"), ["over-a-break"]),
        (places("Lima", (0, 4), (0, 4)), ["duplicate"]),
        (places("a b c", (0, 3), (2, 5)), ["crossing"]),
        (marked("[Lima|Loc]"), ["label-case"]),
        (marked("[Karl|PER]"), ["rare-label"]),
        (Document("We left Oslo."), ["unlabelled-name"]),
        (Document("We left Oslo.", labels=frozenset({"PER"})), []),
        (Document("We left Oslo.", annotated=False), []),
        (marked("[Oslo won|LOC] 3"), ["repeated-text"]),
    ],
)
def test_each_fault_is_found_and_nothing_else(document, expected):
    assert kinds(train=[*CLEAN, document]) == expected


def test_no_example_without_entities():
    assert kinds(train=CLEAN[:-1]) == ["no-negative-examples"]


def test_text_shared_between_splits():
    test = [Document("NOTHING  here"), Document(f"Other\n{LONG}"), Document("Other")]
    assert kinds(train=[*CLEAN, Document(f"{LONG}\nMore")], test=test) == ["shared-text"] * 2


def test_a_file_that_lacks_a_label_is_asked_to_declare_it():
    people = [marked(f"[Karl|PER] left {n}") for n in range(10)]
    assert kinds(a=CLEAN, b=people) == ["undeclared-labels"] * 2
    people = [dataclasses.replace(document, labels=frozenset({"PER"})) for document in people]
    assert kinds(a=CLEAN, b=people) == ["undeclared-labels"]


def test_the_short_form_counts_each_kind(caplog):
    caplog.set_level(logging.INFO)
    announce_checks({"train": [*CLEAN, Document("To Oslo"), Document("In Oslo")]}, CLEAN[:1])
    assert "13 annotated document(s) with 10 entities: LOC 10." in caplog.messages[0]
    assert "is also in" in caplog.messages[1]
    assert "(2 like this)" in caplog.messages[2]


def test_check_takes_paths_and_annotations_in_memory(file):
    path = file('{"text": "Oslo", "label": [[0, 4, "GPE"]]}\n{"text"\n', "a.jsonl")
    report = check([path, ("To Lima", {"entities": [(3, 7, "LOC")]})], rename={"GPE": "LOC"})
    assert (report.total.by_label, list(report.files)) == ({"LOC": 2}, [str(path), "Documents"])
    assert report.problems[0].kind.name == "unreadable"
    assert str(report).startswith("2 document(s), 2 entities, 3 problem(s).\n")
    assert "a.jsonl, line 2: this is not JSON" in str(report)
    with pytest.raises(LaminerError, match="no option 'colour'"):
        check(path, colour="red")
