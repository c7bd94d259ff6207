"""brat, PubTator, WebAnno, CoNLL-U, CSV, PubMed and folders."""

import gzip

import pytest
from toy import spans

import laminer
from laminer import LaminerError


def summary(path, **options):
    return [
        (d.text, [(e.text, e.label) for e in d.entities]) for d in laminer.read(path, **options)
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "B-PER Mara NN\nI-PER Voss NN\nO won VB\n"),
        ("a.conll", "Mara B-PER B-NP\nVoss I-PER I-NP\nwon O B-VP\n"),
        ("a.conll", "s1 Mara B-PER\ns1 Voss I-PER\ns1 won O\n"),
        ("a.conll", "d 0 Mara B-PER\nd 1 Voss I-PER\nd 2 won O\n"),
        ("a.conll", "pos ner word\nNN B-PER Mara\nNN I-PER Voss\nVB O won\n"),
        ("a.iob", "Mara|NN|B-PER Voss|NN|I-PER won|VB|O\n"),
        ("a.txt", "Mara,B-PER\nVoss,I-PER\nwon,O\n"),
        ("a.csv", "Report\n\nTag;Word\r\nB-PER;Mara\r\nI-PER;Voss\r\nO;won\r\n;\r\n"),
        ("a.csv", "Sentence #,Word,POS,Tag\nSentence: 1,Mara,N,B-PER\n,Voss,N,I-PER\n,won,V,O"),
        ("a.tsv", "sentence_id\ttext\tlabel\n1\tMara\tB-PER\n1\tVoss\tI-PER\n1\twon\tO\n"),
        ("a.csv", 'text,label\nMara Voss won,"[{""start"":0,""end"":9,""labels"":[""PER""]}]"\n'),
        ("a.txt", "7|t|Mara Voss won\r\n7|a|\r\n7\t0\t9\tMara Voss\tPER\tQ1\r\n7\tCID\ta\tb\r\n"),
    ],
)
def test_one_sentence_in_many_forms(file, name, content):
    expected = [("Mara Voss won", [("Mara Voss", "PER")])]
    assert summary(file(content, name)) == expected
    assert summary(file(gzip.compress(content.encode()), f"{name}.gz")) == expected


def test_a_broken_index_is_never_taken_for_the_tokens(file):
    rows = [f"{number}\tw\tB-X\tO\n" for number in range(1, 9)]
    assert (
        summary(file("".join([*rows[:3], "\n", *rows[4:]])), documents="file")[0][0]
        == "w w w\nw w w w"
    )
    with pytest.raises(LaminerError, match="seems to number the tokens"):
        laminer.read(file("".join([*rows, "x\tw\tO\tO\n"])))


def test_csv_tokens_are_never_retyped(file):
    content = 'sentence,word,tag\n1,NA,O\n1,null,O\n2,TRUE,O\n2,007,B-X\n2,",",O\n'
    assert summary(file(content, "a.csv")) == [("NA null", []), ("TRUE 007 ,", [("007", "X")])]
    with pytest.raises(LaminerError, match="line 7: there are 4 cells for 3 columns"):
        laminer.read(file(content + "2,,,O\n", "a.csv"))


def test_lines_are_counted_past_cells_of_several_lines(file):
    content = 'word,note,tag\na,"x\r\ny\nz",O\n' + "b,,O\n" * 1500 + 'c,"x\ny",O\nOslo,,B-LOC\n'
    (document,) = laminer.read(file(content, "a.csv"))
    assert [entity.line for entity in document.entities] == [1507]
    with pytest.raises(LaminerError, match="line 1508: this is not CSV"):
        laminer.read(file(content + '"d"e,,O\n', "a.csv"))


def test_a_markdown_fence_around_a_table_is_no_text(file):
    path = file('```csv\ntext,id\n"a\n```\nb",1\n```\n', "a.csv")
    assert [document.text for document in laminer.read(path)] == ["a\n```\nb"]


@pytest.mark.parametrize("content", ["O\nB-PER\nO\nO\n", "1\tO\tO\n2\tB-PER\tO\n3\tO\tO\n"])
def test_tags_are_never_taken_for_the_missing_tokens(file, content):
    with pytest.raises(LaminerError, match="holds tags where the tokens should be"):
        laminer.read(file(content, "a.conll"))


def test_an_empty_row_ends_a_sentence(file):
    assert [d.text for d in laminer.read(file("a,O\n\nb,B-X\n,\nc,O\n", "a.csv"))] == list("abc")


def test_a_column_of_texts(file):
    path = file('id,body,year\n007,"One,\r\ntwo",2020\n8,Three,\n', "a.csv")
    found = [(d.id, d.text, d.meta, d.source.line) for d in laminer.read(path, column="body")]
    assert found == [("007", "One,\r\ntwo", {"year": "2020"}, 2), ("8", "Three", {"year": ""}, 4)]
    with pytest.raises(LaminerError, match=r"id, body, year.*--column"):
        laminer.read(path)


def test_conllu_keeps_the_text_as_written(file):
    rows = [
        ("1-2", "Zum", "_"),
        ("1", "Zu", "name=O"),
        ("2", "dem", "name=O"),
        ("2.1", "ist", "_"),
        ("3-4", "Oslo's", "_"),
        ("3", "Oslo", "SpaceAfter=No|name=B-LOC"),
        ("4", "'s", "SpaceAfter=No|name=O"),
        ("5", "!", "name=O"),
    ]
    content = "".join("\t".join([n, word, *"_" * 7, misc]) + "\n" for n, word, misc in rows)
    assert summary(file(content, "a.txt")) == [("Zum Oslo's!", [("Oslo", "LOC")])]


def test_a_brat_folder(file, tmp_path, caplog):
    file("Mara\nVoss has left and right lung pain", "a.txt")
    file("T1\tPER 0 4;5 9\tMara Voss\nT2\tORGAN 14 18;29 33\tleft lung\nR1\tHas Arg1:T1\n", "a.ann")
    file("Hi.\r\nOslo", "b.txt")
    file("T1\tLOC 4 8\tOslo\r\n", "b.ann")
    file("Nobody looked", "c.txt")
    file("[entities]", "annotation.conf")
    a, b, c = laminer.read(tmp_path)
    assert (spans(a), spans(b)) == ([(0, 9, "PER"), (14, 33, "ORGAN")], [(5, 9, "LOC")])
    assert not c.annotated
    assert "a.ann, line 2: 'left lung' has a gap. " in caplog.text
    with pytest.raises(LaminerError, match=r"b\.ann, line 1: .*'Lima' has offsets 0-4"):
        laminer.read(file("T1\tLOC 0 4\tLima\n", "b.ann"))
    with pytest.raises(LaminerError, match=r"no \.txt file beside it"):
        laminer.read(file("", "alone.ann"))


def test_webanno(file):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.pos.POS|PosValue\n"
        "#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n\n\n"
        "#Text=🎉\n1-1\t0-2\t🎉\tX\t_\t_\n\n#Text=FC Oslos\n"
        "2-1\t3-5\tFC\tN\t*[1]\tA\\_B[1]\n2-2\t6-11\tOslos\tN\t*[1]\tA\\_B[1]\n"
        "2-2.1\t6-10\tOslo\t_\t*\tLOC\n"
    )
    path = file(content, "a.tsv")
    assert summary(path) == [("🎉\nFC Oslos", [("FC Oslos", "A_B"), ("Oslo", "LOC")])]
    assert summary(path, layer="POS")[0][1][0] == ("🎉", "X")


def test_pubmed(file):
    content = (
        '<?xml version="1.0"?>\n<PubmedArticleSet>\n<PubmedArticle><PMID>7</PMID>'
        "<ArticleTitle>Gout in <i>Oslo</i>.</ArticleTitle><Abstract><AbstractText>A &amp; B"
        "</AbstractText><AbstractText>C</AbstractText></Abstract></PubmedArticle>\n</PubmedArticleSet>"
    )
    [document] = laminer.read(file(gzip.compress(content.encode()), "a.xml.gz"))
    assert (document.id, document.text) == ("7", "Gout in Oslo.\n\nA & B\n\nC")
    with pytest.raises(LaminerError, match="line 4: this is not well-formed"):
        laminer.read(file(content[:-3], "a.xml"))


@pytest.mark.parametrize(("name", "what"), [("a.PDF", "PDF"), ("a.docx", "Word"), ("a", "PDF")])
def test_pdf_and_word_files_are_refused_by_name(file, tmp_path, name, what):
    for path in (file("%PDF-1.4\n", name), tmp_path):
        with pytest.raises(LaminerError, match=f"{name} is a {what} file"):
            laminer.read(path)


def test_labels_are_renamed_dropped_and_declared(file, caplog):
    path = file("a B-PERSON\nb B-GPE\nc B-DATE\nd B-X\n")
    [document] = laminer.read(path, rename={"PERSON": "PER", "*": "LOC"}, drop=["DATE"])
    assert [entity.label for entity in document.entities] == ["PER", "LOC", "LOC"]
    [document] = laminer.read(path, rename={"GPE": "LOC"}, annotates=["GPE", "date"])
    assert document.labels == {"LOC", "date"}
    assert "no label date. It has DATE" in caplog.text
    assert laminer.read(path, annotates={path.parent: ["A"], path: ["X"]})[0].labels == {"X"}
    assert laminer.read(file("# annotates = A, B\na B-A\n"))[0].labels == {"A", "B"}
    with pytest.raises(LaminerError, match="declared for typo"):
        laminer.read(path, annotates={"typo": ["X"]})
