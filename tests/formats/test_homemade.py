"""Annotations from spreadsheets, scripts and language models are read, refused or warned of."""

import json
import re

import pytest

import laminer
from laminer import LaminerError, formats
from laminer.cli.shared.scoring import Gold
from laminer.formats.format import Format
from laminer.formats.options import ReadOptions

TEXT = "Mara Voss flew to Oslo."
FOUND = [("Mara Voss", "PER"), ("Oslo", "LOC")]
BY_LABEL = {"PER": ["Mara Voss"], "LOC": ["Oslo"]}
SPANS = [{"start": 0, "end": 9, "label": "PER"}, {"start": 18, "end": 22, "label": "LOC"}]
HEAD = "text,start,end,label\n"
BOTH = "Mara B-PER B-ORG\nVoss I-PER I-ORG\nflew O O\nOslo B-LOC O\n"


def found(documents):
    return [(entity.text, entity.label) for d in documents for entity in d.entities]


def record(**keys):
    return json.dumps({"text": TEXT} | keys)


def marked(template):
    text = TEXT
    for name, label in FOUND:
        text = text.replace(name, template.format(name, label))
    return text


def pieces(*tokens):
    keys = ("word", "entity", "start", "end")
    return record(entities=[dict(zip(keys, token, strict=True)) for token in tokens])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"{HEAD}{TEXT},0,9,PER\n,18,22,LOC\n"),
        ("a.csv", f"id,{HEAD}1,{TEXT},0,9,PER\n, ,18,22,LOC\n"),
        ("a.csv", f"{HEAD}{TEXT},0.0,9.0,PER\n{TEXT},18.0,22.0,LOC\n"),
        ("a.csv", f"{HEAD}{TEXT},1,9,PER\n{TEXT},19,22,LOC\n"),
        ("a.csv", f"{HEAD}{TEXT},1,10,PER\n,19,23,LOC\n"),
        ("a.csv", f"text,entity,label\n{TEXT},Mara Voss,PER\n{TEXT},Oslo,LOC\n"),
        ("a.csv", f"text;mention;type\n{TEXT};Mara Voss;PER\n;Oslo;LOC\n"),
        ("a.tsv", f"text\tname\ttype\n{TEXT}\tMara Voss\tPER\n\tOslo\tLOC\n"),
        ("a.jsonl", f"{record(**SPANS[0])}\n{json.dumps(SPANS[1] | {'text': None})}"),
        ("a.json", record(entities=dict(FOUND))),
        ("a.json", record(entities=[span | {"entity": "Q1"} for span in SPANS])),
        (
            "a.json",
            pieces(
                ("mara", "B-PER", 0, 4),
                ("Voss", "I-PER", 5, 9),
                ("flew", "O", 10, 14),
                ("Os", "B-LOC", 18, 20),
                ("##lo", "B-LOC", 20, 22),
            ),
        ),
        (
            "a.jsonl",
            json.dumps(
                {
                    "textContent": TEXT,
                    "textSegmentAnnotations": [
                        {"startOffset": 0, "endOffset": 9, "displayName": "PER"},
                        {"startOffset": 18, "endOffset": 22, "displayName": "LOC"},
                    ],
                }
            ),
        ),
        *(
            ("a.txt", marked(template))
            for template in (
                "[{} {}]",
                "[{}]{}",
                "[{}]_{}",
                "[[{}|{}]]",
                "**{}** [{}]",
                "[{}, {}]",
                "[[{} {}]]",
            )
        ),
        ("a.ann", marked("[@{}#{}*]")),
    ],
)
def test_one_text_with_both_entities(file, name, content):
    documents = laminer.read(file(content, name))
    assert ([d.text for d in documents], found(documents)) == ([TEXT], FOUND)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            ("a.csv", f"word,label\nMara,PER\nVoss,PER\nflew,{outside}\nOslo,LOC\n")
            for outside in ("None", "NONE", "null", "nan", "N/A", "Other")
        ),
        ("a.txt", "Mara B-PER\nVoss I-PER\nflew None\nOslo B-LOC\n"),
        ("a.tsv", f"token gold pred\n{BOTH}".replace(" ", "\t")),
        ("a.csv", f"word,y_true,y_pred\n{BOTH}".replace(" ", ",")),
        ("a.txt", f"word mine predicted\n{BOTH}"),
        (
            "a.json",
            json.dumps(
                {
                    "tokens": TEXT[:-1].split(),
                    "gold": "B-PER I-PER O O B-LOC",
                    "pred": "O O O O B-X",
                }
            ),
        ),
        (
            "a.txt",
            "[('Mara', 'B-PER'), ('Voss', 'I-PER'), ('flew', 'O')]\n"
            "[('Oslo', 'B-LOC'), ('won', 'O')]",
        ),
    ],
)
def test_tagged_tokens(file, name, content):
    assert found(laminer.read(file(content, name))) == FOUND


def test_other_is_a_label_beside_o(file):
    assert found(laminer.read(file("a O\nb Other\n"))) == [("b", "Other")]


def test_a_row_without_a_span_has_no_entities(file):
    documents = laminer.read(file(f"{HEAD}Nothing.,,,\n{TEXT},0,9,PER\n", "a.csv"))
    assert [(d.annotated, len(d.entities)) for d in documents] == [(True, 0), (True, 1)]


def test_editorial_elements_of_tei_are_no_entities(file):
    content = "<TEI><p><persName>Mara</persName> <unclear>flew</unclear> <add>far</add>.</p></TEI>"
    [document] = laminer.read(file(content, "a.xml"))
    assert (document.text, found([document])) == ("Mara flew far.", [("Mara", "persName")])


MISPLACED = {"start": 10, "end": 14, "label": "LOC"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *(
            ("a.jsonl", record(**{holder: [MISPLACED | {key: "Oslo"}]}), "text reads 'flew'")
            for holder in ("entities", "spans")
            for key in ("word", "entity", "mention", "value")
        ),
        ("a.csv", f"{HEAD}{TEXT},0,9,PER\n,18,99,LOC\n", "outside the text"),
        ("a.csv", f"{HEAD}{TEXT},0,9,PER\n,x,22,LOC\n,18,22,LOC\n", "a shape"),
        ("a.csv", f"{HEAD},0,9,PER\n{TEXT},18,22,LOC\n", "line 2: .* no text"),
        ("a.csv", "File,Begin Offset,End Offset,Type\na.txt,0,9,PER\n", "seems to list spans"),
        ("a.csv", f"text,entities\n{TEXT},Oslo (LOC)\n", "a shape"),
        ("a.txt", f"Here you are:\n```json\n{record(entities=SPANS)}\n```\nMore?", "JSON alone"),
        ("a.html", marked('<span class="{1}">{0}</span>'), "marked entities"),
        ("a.html", marked('<mark data-entity="{1}">{0}</mark>'), "marked entities"),
        ("a.txt", "Fry [onion FOOD] in a [pan TOOL].", "--format inline"),
        *(
            ("a.txt", TEXT + "".join(f"\n{line.format(*entity)}" for entity in FOUND), "names")
            for line in ("- {} ({})", "{} -> {}", "{1}: {0}", "* **{}**: {}")
        ),
        ("a.jsonl", json.dumps({"input": TEXT, "output": "LOC: Oslo"}), "labelled names"),
        ("a.txt", "Mara O".encode("utf-16"), "Add --encoding utf-16"),
        ("a.txt", "Mara O".encode("utf-32"), "Add --encoding utf-32"),
    ],
)
def test_refusals(file, name, content, message):
    with pytest.raises(LaminerError, match=message):
        laminer.read(file(content, name))


@pytest.mark.parametrize(
    "content",
    [
        {"text": TEXT, "output": {"entities": [{"name": n, "type": t} for n, t in FOUND]}},
        {"text": TEXT, "response": f"Sure:\n```json\n{json.dumps(BY_LABEL)}\n```"},
        {"source": TEXT, "job": {"annotations": {"labels": [{"label": "X"}], "entities": SPANS}}},
        {
            "id": "1",
            "fields": {"text": TEXT},
            "suggestions": {"ner": {"value": [MISPLACED]}},
            "responses": {"ner": [{"value": SPANS, "user_id": "u"}]},
        },
        {
            "messages": [
                {"role": "user", "content": TEXT},
                {"role": "assistant", "content": json.dumps(BY_LABEL)},
            ]
        },
    ],
)
def test_the_advice_for_nested_spans_reads_them(file, content):
    path = file(json.dumps(content), "a.jsonl")
    with pytest.raises(LaminerError) as refusal:
        laminer.read(path)
    options = dict(re.findall(r"--(column|layer) (\S+)", str(refusal.value)))
    assert found(laminer.read(path, **options)) == FOUND
    with pytest.raises(LaminerError, match="--layer"):
        laminer.read(path, column=options.get("column"))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", f"text;PER;LOC\n{TEXT};Mara Voss;Oslo\nNo.;;\n"), ("a.jsonl", record(**BY_LABEL))],
)
def test_a_column_of_names_for_each_label(file, caplog, name, content):
    path = file(content, name)
    assert not laminer.read(path)[0].annotated
    assert "--layer 'PER,LOC'" in caplog.text
    documents = laminer.read(path, layer="PER,LOC")
    assert found(documents) == FOUND
    assert all(document.annotated for document in documents)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", BOTH, "column 3 are read, and not those of 2.*--layer"),
        ("a.txt", "1 Mara B-PER B-PER\n2 won O O\n3 in O O\n4 Oslo B-LOC B-LOC\n", "mostly agree"),
        ("a.jsonl", record(entities=[SPANS[0] | {"start": 1}]), "count from 1"),
        ("a.jsonl", record(label=[[19, 22, "LOC"]]), "count from 1"),
        ("a.jsonl", record(label=[[18, 22, "B-LOC"]]), "token's tag"),
        ("a.jsonl", record(entities=[SPANS[1] | {"word": "Lima"}]), "'Lima', where"),
        ("a.jsonl", record(output="PER: Mara Voss; LOC: Oslo"), "labelled names"),
        ("a.csv", f"text,entity,label\n{TEXT},Oslo,Positive\n", "counts as not annotated"),
        ("a.jsonl", record(text=marked("<{1}>{0}</{1}>")), "marked entities"),
        ("a.csv", f"text,start,end\n{TEXT},0,9\n", "seems to hold offsets"),
        ("a.csv", f'{HEAD}{TEXT},"0,18","9,22","PER,LOC"\n', "seems to hold offsets"),
        ("a.txt", "Mara|B-PER|B-ORG won|O|O", "column 3 are read"),
        ("a.jsonl", record(people=["Mara Voss"]), "--layer 'people,'"),
        ("a.csv", f"{HEAD}{TEXT},0,9,PER\nLima,0,4,LOC\n{TEXT},18,22,LOC\n", "Sort the rows"),
    ],
)
def test_warnings(file, caplog, name, content, message):
    laminer.read(file(content, name))
    assert re.search(message, caplog.text)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.jsonl", record()), ("a.jsonl", record(label=[[0, 9, "PER"]])), ("a.csv", "text\nOslo\n")],
)
def test_a_layer_that_is_not_there_is_an_error(file, name, content):
    with pytest.raises(LaminerError, match=r"--layer (gold|label)"):
        laminer.read(file(content, name), layer="gold")


def test_an_empty_layer_is_no_error(file):
    [document] = laminer.read(file(record(label=[]), "a.jsonl"), layer="label")
    assert (document.annotated, document.entities) == (True, ())


@pytest.mark.parametrize("for_tagging", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Dear [CONTACT PERSON], come to [insert LOCATION]."),
        ("a.txt", "[PER] flew to [LOC]. He joined the union (UN) and the party (SPD)."),
        ("a.md", "# Guests\n\n- **Mara Voss** (Oslo)\n- [Tom](https://example.com) [1]\n"),
        ("a.html", '<p><span class="location">Oslo</span> <b class="person">Mara</b></p>'),
        ("a.jsonl", record(user={"name": "Mara", "location": "Oslo"}, answer={"text": "Oslo"})),
        ("a.jsonl", record(title="Mara Voss", tags=["Oslo"], label="travel", location="Lima")),
        ("a.csv", f"text,name,category\n{TEXT},Mara Voss,travel\n"),
        ("a.csv", f"text,start,end,type\n{TEXT},0.0,4.0,talk\nYes.,4.0,6.5,talk\nNo.,7,9,talk\n"),
    ],
)
def test_ordinary_files_stay_plain(file, caplog, name, content, for_tagging):
    documents = formats.read_whole(file(content, name), ReadOptions(for_tagging=for_tagging))
    assert documents[0].text in (content, TEXT)
    assert not any(document.annotated for document in documents)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"An example:\n```json\n{record(entities=SPANS)}\n```\n"),
        ("a.txt", "- Mara Voss (PER)\n- Oslo (LOC)\n"),
        ("a.jsonl", record(output={"entities": SPANS})),
    ],
)
def test_signs_of_annotations_do_not_stop_tagging(file, name, content):
    [document] = formats.read_whole(file(content, name), ReadOptions(for_tagging=True))
    assert document.text in (content, TEXT)


def test_scoring_counts_plain_documents_and_takes_predictions_from_their_column(file, caplog):
    file(TEXT, "plain.txt")
    path = file(f"token gold pred\n{BOTH}", "both.conll")
    gold = Gold(path.parent, {})
    assert "1 of 2 gold document(s) are not annotated" in caplog.text
    assert found(gold.documents) == FOUND
    assert found(gold.read_beside(path)) == [("Mara Voss", "ORG")]


def test_a_format_can_lack_only_known_parts():
    with pytest.raises(ValueError, match=r"cannot lack 'score'.*'scores'"):
        Format("new", lacks=("score",))


def test_spaces_around_a_label_do_not_make_another_label(file):
    padded = [span | {"label": f" {span['label']} "} for span in SPANS]
    content = record(entities=padded, laminer={"labels": [" PER ", " LOC "]})
    [document] = laminer.read(file(content, "a.jsonl"))
    assert (found([document]), document.labels) == (FOUND, {"PER", "LOC"})


def test_quoted_speech_in_a_token_table_does_not_swallow_rows(file):
    rows = 'word,tag\nHe,O\n"Hello,O\nAnn,B-PER\nthere",O\nBo,B-PER\n'
    with pytest.raises(LaminerError, match="line 3: a quotation mark opens a cell"):
        laminer.read(file(rows, "a.csv"))
    mended = rows.replace('"Hello', '"""Hello"').replace('there"', '"there"""')
    assert found(laminer.read(file(mended, "b.csv"))) == [("Ann", "PER"), ("Bo", "PER")]
