"""Where a tool does something that its format does not lead one to expect."""

import json

import pytest
from toy import spans

import laminer
from laminer import LaminerError, formats
from laminer.formats.options import ReadOptions
from laminer.formats.phrases import read_phrases


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_doccano_exports_a_file_for_each_member(file, tmp_path, caplog):
    def export(name, *labels):
        texts = ["Oslo won", "Lima lost", "Nobody came"]
        pairs = enumerate(zip(texts, labels, strict=True))
        file(lines(*({"id": n, "text": text, "label": own} for n, (text, own) in pairs)), name)

    place, team = [(0, 4, "LOC")], [(0, 4, "ORG")]
    export("admin.jsonl", [], [], [])
    export("anna.jsonl", place, place, [])
    export("ben.jsonl", [], team, [])
    file(lines({"id": 0, "text": "Another project", "label": []}), "other.jsonl")
    assert [spans(d) for d in laminer.read(tmp_path)] == [place, team, [], []]
    assert "2 annotations differ; that by ben was taken" in caplog.text
    assert "is not annotated yet (2 like this)" in caplog.text
    assert [spans(d) for d in laminer.read(tmp_path, annotator="anna")] == [place, place, [], []]
    chosen = laminer.read(tmp_path, annotator="ben", skip_empty=True)
    assert [document.annotated for document in chosen] == [False, True, False, False]
    assert not any(d.annotated for d in laminer.read(tmp_path, annotator="nobody")[:3])


def test_label_studios_csv_with_names_of_its_own(file):
    span = '"[{""start"": 0, ""end"": 4, ""labels"": [""PER""]}]"'
    rows = ["annotation_id,annotator,id,who,review", "1,1,7,,Mara won", f"2,2,7,{span},Mara won"]
    path = file("\n".join([*rows, "3,1,8,,None"]), "a.csv")
    assert [(d.text, spans(d)) for d in laminer.read(path)] == [
        ("Mara won", [(0, 4, "PER")]),
        ("None", []),
    ]
    assert spans(laminer.read(path, annotator=1)[0]) == []
    with pytest.raises(LaminerError, match="<Text>"):
        laminer.read(file("\n".join(rows).replace("labels", "hypertextlabels"), "a.csv"))


def test_older_predictions_beside_corrections_need_a_choice(file):
    old = {"text": "Oslo won", "entities": [{"start": 0, "end": 4, "label": "ORG"}]}
    path = file(lines(old | {"label": []}, old | {"label": [[0, 4, "LOC"]]}), "a.jsonl")
    with pytest.raises(LaminerError, match=r"line 1: .*--layer label"):
        laminer.read(path)
    chosen = laminer.read(path, layer="label")
    assert [(spans(d), d.meta) for d in chosen] == [([], {}), ([(0, 4, "LOC")], {})]
    assert [spans(d) for d in laminer.read(path, layer="entities")] == [[(0, 4, "ORG")]] * 2


@pytest.mark.parametrize(
    "own", [{"hashtags": [{"text": "a", "indices": [0, 2]}]}, ["Oslo"], "none", [{"id": 7}]]
)
def test_a_record_to_tag_keeps_entities_that_are_not_ours(file, own):
    path = file(lines({"text": "#a Oslo", "entities": own}), "a.jsonl")
    [document] = formats.stream(path, ReadOptions(for_tagging=True))
    assert (document.text, document.meta) == ("#a Oslo", {"source_entities": own})


@pytest.mark.parametrize("row", ["14 18\tOslo", "14 18", "13 17\tOslo", "13 17"])
def test_brat_may_count_a_byte_order_mark(file, row):
    file("\ufeffOla lives in Oslo.", "a.txt")
    [document] = laminer.read(file(f"\nT1\tLOC {row}\n", "a.ann"))
    assert spans(document) == [(13, 17, "LOC")]
    assert document.place_of(document.entities[0]).line == 2


def test_a_comparison_names_the_line_of_a_brat_entity(file, tmp_path):
    for number in range(10):
        file("To Oslo", f"{number}.txt")
        file("\n\nT1\tLOC 3 7\tOslo\n", f"{number}.ann")
    gold = laminer.read(tmp_path)
    result = laminer.compare(gold, [laminer.Document("To Oslo")] * 10, gold).to_dict()
    assert result["fixed"][0]["place"].endswith("0.ann, line 3")


@pytest.mark.parametrize(
    ("version", "written", "text"),
    [
        ("3.3", "K\\\x01ln", "K\x01ln"),
        ("3.3", "\\u00F6", "\\u00F6"),
        ("3.1", "K\\u00F6ln", "Köln"),
        ("3.1", '\\"\\uD83C\\uDF89', '"🎉'),
    ],
)
def test_webannos_escapes(file, version, written, text):
    end = len(text.encode("utf-16-le")) // 2
    content = f"#FORMAT=WebAnno TSV {version}\n#T_SP=custom.Name|value\n\n#Text={written}\n"
    [document] = laminer.read(file(f"{content}1-1\t0-{end}\t{text}\tLOC\n", "a.tsv"))
    assert [document.text, document.entities[0].text] == [text, text]


def test_a_multiword_row_of_conllu_has_the_spacing(file):
    rows = [("1-2", "Oslo's", "SpaceAfter=No"), ("1", "Oslo", "NE=B-LOC"), ("2", "'s", "_")]
    rows += [("3", ".", "_")]
    content = "".join("\t".join([n, word, *"_" * 7, misc]) + "\n" for n, word, misc in rows)
    [document] = laminer.read(file(content, "a.conllu"))
    assert (document.text, spans(document)) == ("Oslo's.", [(0, 4, "LOC")])


def test_hipe_states_its_spacing_and_sentences(file):
    rows = ["Oslo\tB-loc\tNoSpaceAfter", ".\tO\tEndOfSentence", "Yes\tO\t_"]
    content = "\n".join(["TOKEN\tNE-COARSE-LIT\tMISC", "# document_id = d", *rows])
    assert [(d.id, d.text) for d in laminer.read(file(content, "a.tsv"))] == [("d", "Oslo.\nYes")]


def test_bioc_with_offsets_in_bytes_and_gaps_between_passages(file):
    found = {"infons": {"type": "X"}, "text": "Oslo", "locations": [{"offset": 56, "length": 4}]}
    passages = [
        {"offset": 0, "text": "Hi"},
        {"offset": 50, "text": "Köln Oslo", "annotations": [found]},
    ]
    [document] = laminer.read(file(lines({"passages": passages}), "a.json"))
    assert (document.text, spans(document)) == ("Hi\nKöln Oslo", [(8, 12, "X")])


def test_a_systems_own_files_are_skipped(file, tmp_path):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("Thumbs.db", "desktop.ini", "~$notes.docx", "__MACOSX/a.txt"):
        file(b"\xd0\xcf\x11\xe0\xa1\0", name)
    file("Oslo", "a.txt")
    assert [document.text for document in laminer.read(tmp_path)] == ["Oslo"]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("heading", ["", "phrase;label\n", "sep=;\n"])
def test_a_phrase_list_with_semicolons(file, name, heading):
    path = file(heading + 'vitamin C, 5%;DRUG\n"a; b"; Home Town\n', name)
    assert read_phrases([path]) == [("vitamin C, 5%", "DRUG"), ("a; b", "Home Town")]
