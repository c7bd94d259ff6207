"""Annotations that a program holds."""

import numpy as np
import pytest
from toy import spans

from laminer import Document, Entity, LaminerError
from laminer.formats import as_documents, read_annotated

TEXT, FOUND = "Oslo won", [(0, 4, "LOC")]


@pytest.mark.parametrize(
    "item",
    [
        Document(TEXT, (Entity(0, 4, "LOC"),)),
        (TEXT, {"entities": FOUND}),
        (TEXT, FOUND),
        [TEXT, {"entities": [[np.int64(0), np.int64(4), "LOC"]]}],
        (TEXT, [Entity(0, 4, "LOC")]),
        {"text": TEXT, "entities": [{"start": 0, "end": 4, "label": "LOC"}]},
        {"text": TEXT, "entities": FOUND},
        {"tokens": np.array(TEXT.split()), "ner_tags": ("B-LOC", "O")},
    ],
)
def test_shapes(item):
    for documents in (as_documents([item]), as_documents(iter([item])), read_annotated([item])):
        assert [(d.text, spans(d)) for d in documents] == [(TEXT, FOUND)]


def test_one_item_needs_no_list():
    for item in ((TEXT, {"entities": FOUND}), {"text": TEXT, "entities": FOUND}):
        assert [spans(document) for document in as_documents(item)] == [FOUND]


@pytest.mark.parametrize(
    "item",
    [
        7,
        None,
        TEXT,
        (),
        (TEXT, 7),
        (7, FOUND),
        (TEXT, FOUND, 1),
        (TEXT, {"entities": [(0, 4)]}),
        (TEXT, {"entities": [(0, 40, "LOC")]}),
        (TEXT, {"entities": [(object(), 4, "LOC")]}),
        {"entities": FOUND},
    ],
)
def test_another_shape_is_named_by_its_number(item):
    with pytest.raises(LaminerError, match="The data, item 2: "):
        as_documents([Document("fine"), item])


def test_a_table_is_refused_with_the_remedy():
    table = pytest.importorskip("pandas").DataFrame({"text": [TEXT], "entities": [FOUND]})
    with pytest.raises(LaminerError, match="records"):
        as_documents(table)
    assert spans(as_documents(table.to_dict("records"))[0]) == FOUND


@pytest.mark.slow
def test_spacys_own_objects():
    spacy = pytest.importorskip("spacy")
    doc = spacy.tokens.Doc(spacy.Vocab(), TEXT.split(), ents=["B-LOC", "O"])
    assert [spans(d) for d in as_documents([doc, spacy.training.Example(doc, doc)])] == [FOUND] * 2
