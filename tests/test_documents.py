import numpy as np
import pytest
from toy import spans

from laminer import Document, Entity, LaminerError
from laminer.documents import MAX_CHARACTERS


def test_entities_are_ordered_and_quoted():
    entities = (Entity(8, 14, "LOC"), Entity(0, 4, "X"), Entity(0, 14, "ORG"), Entity(0, 14, "A"))
    document = Document("Bank of Norway", entities)
    assert spans(document) == [(0, 14, "A"), (0, 14, "ORG"), (0, 4, "X"), (8, 14, "LOC")]
    assert (document.entities[-1].text, document.entities[-1].score) == ("Norway", None)


@pytest.mark.parametrize(
    ("entity", "cause"),
    [
        (Entity(0, 5, "X"), "outside the text"),
        (Entity(-1, 2, "X"), "outside the text"),
        (Entity(2, 2, "X"), "empty"),
        (Entity(0, 4, ""), "no label"),
        (Entity(0, 3, "X", text="Oslo"), "reads 'Osl'"),
    ],
)
def test_an_impossible_entity_is_refused(entity, cause):
    with pytest.raises(LaminerError, match=cause):
        Document("Oslo", (entity,))


@pytest.mark.parametrize(
    "entity",
    [
        (0, 4, "LOC"),
        [np.int64(0), np.int64(4), "LOC"],
        {"start": 0, "end": 4, "label": "LOC", "text": "Oslo"},
        Entity(np.int32(0), np.int32(4), "LOC"),
    ],
)
def test_entities_in_the_shapes_that_people_hold(entity):
    [converted] = Document("Oslo won.", [entity]).entities
    assert (converted, type(converted.end)) == (Entity(0, 4, "LOC", text="Oslo"), int)


@pytest.mark.parametrize(
    "entities",
    [
        None,
        (0, 4, "LOC"),
        {"entities": [(0, 4, "LOC")]},
        ["LOC"],
        [(0, 4)],
        [("LOC", 0, 4)],
        [(0, 4.5, "LOC")],
        [{"start": 0, "end": 4}],
        [Entity("0", "4", "LOC")],
    ],
)
def test_any_other_shape_is_explained(entities):
    with pytest.raises(LaminerError, match=r'such as \[\(0, 4, "LOC"\)\]'):
        Document("Oslo won.", entities)


@pytest.mark.parametrize(
    "arguments",
    [
        ([["New", "York"], [], ["Karl"]], [["B-LOC", "I-LOC"], [], ["B-PER"]]),
        (["New", "York", "Karl"], ["B-LOC", "L-LOC", "U-PER"]),
        ([[("New", "I-LOC"), ("York", "I-LOC"), ("Karl", "I-PER")]],),
    ],
)
def test_from_tokens_with_tags(arguments):
    assert spans(Document.from_tokens(*arguments)) == [(0, 8, "LOC"), (9, 13, "PER")]


@pytest.mark.parametrize(
    ("tokens", "tags", "message"),
    [
        ([["Oslo", "won"]], [["B-LOC"]], r"Sentence 1 has 2 token\(s\), 1 tag"),
        ([["Oslo"], ["won"]], [["B-LOC"]], r"2 sentence\(s\), and tags for 1"),
        ([["Oslo"]], [[5]], "For numbers, give their names"),
        ([["Oslo"]], ["B-LOC"], "a list of tags for each sentence"),
        ([["Oslo", 7]], None, "each a list of tokens"),
    ],
)
def test_tags_that_do_not_fit_their_tokens(tokens, tags, message):
    with pytest.raises(LaminerError, match=message):
        Document.from_tokens(tokens, tags=tags)


def test_tokens_must_be_in_order():
    with pytest.raises(LaminerError, match="token at 0-1"):
        Document("a b", sentences=(((2, 3), (0, 1)),))


def test_from_tokens():
    document = Document.from_tokens([["Mara", "Voss"], [], ["", "left"]], id=7)
    assert (document.text, document.id) == ("Mara Voss\n  left", 7)
    assert document.sentences == (((0, 4), (5, 9)), ((10, 11), (12, 16)))


def test_from_tokens_refuses_a_flat_list():
    with pytest.raises(LaminerError, match="list of sentences"):
        Document.from_tokens(["Mara", "Voss"])


def test_size_limit():
    assert len(Document("x" * MAX_CHARACTERS).text) == MAX_CHARACTERS
    with pytest.raises(LaminerError, match="at most 20,000,000 characters"):
        Document("x" * (MAX_CHARACTERS + 1))
