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
