"""Annotation tools' JSON: each tool's own meaning is kept."""

import gzip
import json

import pytest
from toy import spans

import laminer
from laminer import LaminerError

TEXT = "Mara Voss won"
PERSON = [(0, 9, "PER")]


@pytest.fixture
def read(file):
    def read(*records, **options):
        content = "".join(json.dumps(record) + "\n" for record in records)
        return laminer.read(file(content, "export.jsonl"), **options)

    return read


def annotation(*found, **keys):
    values = [{"start": start, "end": end, "labels": [label]} for start, end, label in found]
    return {"result": [{"type": "labels", "value": value} for value in values]} | keys


def task(*annotations, **keys):
    return {"data": {"text": TEXT}, "annotations": list(annotations)} | keys


def answer(*found, **keys):
    listed = [{"start": start, "end": end, "label": label} for start, end, label in found]
    return {"text": TEXT, "spans": listed, "answer": "accept"} | keys


V2_TOKENS = [
    {"orth": w, "ner": t} for w, t in zip(TEXT.split(), ["B-PER", "L-PER", "O"], strict=True)
]
RECORDS = [
    {"text": TEXT, "label": [[0, 9, "PER"]]},
    {"text": TEXT, "entities": [[0, 9, "PER"]]},
    {"text": TEXT, "entities": [{"start_offset": 0, "end_offset": 9, "label": "PER"}]},
    {"text": TEXT, "ents": [{"start": 0, "end": 9, "label": "PER"}]},
    {"text": TEXT, "ner": [{"start": 0, "end": 9, "labels": ["PER"]}], "annotation_id": 1},
    task(annotation(*PERSON)),
    {"data": {"body": TEXT}, "completions": [annotation(*PERSON)]},
    answer(*PERSON),
    [TEXT, {"entities": [[0, 9, "PER"]]}],
    {"paragraphs": [{"raw": TEXT, "sentences": [{"tokens": V2_TOKENS}]}]},
    {"sentences": [TEXT.split()], "ner": [[[0, 1, "PER"]]]},
    {"tokens": TEXT.split(), "ner_tags": ["B-PER", "I-PER", "O"]},
]


@pytest.mark.parametrize("record", RECORDS)
def test_every_shape_in_every_layout(file, record):
    for content, name in [
        (json.dumps(record) + "\n", "a.jsonl"),
        (json.dumps([record]), "a.json"),
        ("\ufeff" + json.dumps([record], indent=2).replace("\n", "\r\n"), "export"),
        (gzip.compress(json.dumps([record], indent=1).encode()), "a.json.gz"),
    ]:
        [document] = laminer.read(file(content, name))
        assert (document.text, spans(document)) == (TEXT, PERSON)


def test_a_record_in_an_array_is_named_by_its_line(file):
    content = '[\n{"text": "a"},\n{"text": "b",\n "label": [[0, 5, "X"]]}\n]'
    with pytest.raises(LaminerError, match=r"line 3: .*outside the text"):
        laminer.read(file(content, "a.json"))
    with pytest.raises(LaminerError, match="line 4: this is not JSON"):
        laminer.read(file(content[:-3], "a.json"))


def test_a_category_of_the_whole_text_is_the_users_key(read):
    [document] = read({"text": TEXT, "label": ["sport"], "tokens": ["Mara"]})
    assert (document.annotated, document.meta) == (False, {"label": ["sport"], "tokens": ["Mara"]})


@pytest.mark.parametrize(("start", "end"), [(5, 14), (3, 12)])
def test_utf16_offsets_are_converted_only_where_they_are_that(read, caplog, start, end):
    text = "🎉🎉 Mara Voss won"
    quoted = {"start": start, "end": end, "text": "Mara Voss"}
    documents = read(
        {"text": text, "entities": [quoted | {"label": "PER"}]},
        {"text": text, "label": [[start, end, "PER"]]},
        {
            "data": {"text": text},
            "annotations": [{"result": [{"value": quoted | {"labels": ["PER"]}}]}],
        },
    )
    assert [spans(document) for document in documents] == [[(3, 12, "PER")]] * 3
    assert ("UTF-16 units (3 like this)" in caplog.text) == (start == 5)


def test_what_nobody_accepted_is_not_an_example_without_entities(read, caplog):
    documents = read(
        task(),
        task(annotation(*PERSON, was_cancelled=True)),
        task(predictions=[annotation(*PERSON)], drafts=[annotation(*PERSON)]),
        answer(*PERSON, answer="reject", text="Mara Voss a"),
        answer(answer="ignore", text="b"),
        {"text": TEXT, "spans": answer(*PERSON)["spans"], "_input_hash": 1},
        {"text": TEXT, "annotations": [], "annotation_approver": None},
        {"paragraphs": [{"sentences": [{"tokens": [{"orth": "a", "ner": "-"}]}]}]},
    )
    assert [(d.annotated, d.entities) for d in documents] == [(False, ())] * 8
    assert "(8 like this)" in caplog.text
    assert all(d.annotated for d in read(task(annotation()), {"text": "a", "answer": "accept"}))


def test_doccano_cannot_tell_empty_from_not_annotated_and_that_is_said(read, caplog):
    assert read({"text": TEXT, "label": []})[0].annotated
    assert "--skip-empty" in caplog.text
    assert not read({"text": TEXT, "label": []}, skip_empty=True)[0].annotated


def test_several_annotators(read, caplog):
    place = (0, 4, "LOC")
    votes = [
        annotation(*found, completed_by=n) for n, found in enumerate([PERSON, PERSON, [place]])
    ]
    assert spans(read(task(*votes))[0]) == PERSON
    assert "3 annotations differ" in caplog.text
    assert spans(read(task(*votes[1:]))[0]) == [place]
    assert spans(read(task(*votes), annotator=2)[0]) == [place]
    assert spans(read(task(annotation(place, ground_truth=True), *votes))[0]) == [place]
    assert not read(task(*votes), annotator="nobody")[0].annotated
    rows = answer(*PERSON, _annotator_id="a"), answer(place, _annotator_id="b")
    assert [spans(document) for document in read(*rows, annotator="a")] == [PERSON]


def test_prodigy_passes_add_up_and_a_second_answer_replaces_the_first(read):
    passes = answer((0, 4, "PER"), _task_hash=1), answer((10, 13, "ACT"), _task_hash=2)
    [document] = read(*passes, answer(*PERSON, _task_hash=1))
    assert (spans(document), document.labels) == ([*PERSON, (10, 13, "ACT")], None)


def test_a_yes_to_one_span_leaves_the_rest_open(read):
    no = answer((10, 13, "LOC"), _view_id="ner", answer="reject")
    [document] = read(answer(*PERSON, _view_id="ner"), no)
    assert (spans(document), document.labels) == (PERSON, frozenset())


def test_integer_tags_need_their_names(read, file):
    row, names = {"tokens": TEXT.split(), "ner_tags": [1, 2, 0]}, ["O", "B-PER", "I-PER"]
    with pytest.raises(LaminerError, match=r"line 1: .*--tag-names"):
        read(row)
    assert spans(read(row, tag_names=names)[0]) == PERSON
    file(json.dumps({"features": {"ner_tags": {"feature": {"names": names}}}}), "dataset_info.json")
    assert [spans(d) for d in read(row, {"tokens": [], "ner_tags": []})] == [PERSON, []]
    with pytest.raises(LaminerError, match="3 tokens and 1 tags"):
        read(row | {"ner_tags": [0]})


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    info = {"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-PER", "I-PER"]}}}}}
    columns = {"tokens": [TEXT.split()], "ner_tags": [[1, 2, 0]]}
    path = tmp_path / "a.parquet"
    parquet.write_table(arrow.table(columns, metadata={"huggingface": json.dumps(info)}), path)
    assert spans(laminer.read(path)[0]) == PERSON
    days = arrow.array([0, 1], arrow.date32())
    parquet.write_table(arrow.table({"body": [TEXT, None], "day": days}), path)
    found = [(d.text, d.meta["day"]) for d in laminer.read(path, column="body")]
    assert found == [(TEXT, "1970-01-01"), ("", "1970-01-02")]
    with pytest.raises(LaminerError, match=r"row 1: .*body, day.*--column"):
        laminer.read(path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(LaminerError, match="as Parquet"):
        laminer.read(path)


def test_doc_bin(file):
    spacy = pytest.importorskip("spacy")
    tagged, untouched, grouped = (spacy.tokens.Doc(spacy.Vocab(), TEXT.split()) for _ in range(3))
    tagged.ents = [spacy.tokens.Span(tagged, 0, 2, "PER")]
    grouped.spans["sc"] = [spacy.tokens.Span(grouped, 0, end, "PER") for end in (2, 1)]
    content = spacy.tokens.DocBin(docs=[tagged, untouched, grouped]).to_bytes()
    found = [(d.annotated, d.labels, spans(d)) for d in laminer.read(file(content, "a.spacy"))]
    assert found == [
        (True, None, PERSON),
        (False, None, []),
        (True, None, [*PERSON, (0, 4, "PER")]),
    ]
    with pytest.raises(LaminerError, match="not a whole DocBin"):
        laminer.read(file(content[:-9], "a.spacy"))
