import gzip
import logging
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import marked, spans

import laminer
from laminer import Document, Entity, LaminerError

CLEAN = "Mara\tB-PER\nVoss\tI-PER\nwon\tO\n\nOslo\tB-LOC\n"
CLEAN_RESULT = [("Mara Voss won", [(0, 9, "PER")]), ("Oslo", [(0, 4, "LOC")])]


def summary(documents):
    return [(document.text, spans(document)) for document in documents]


def words(document):
    return [document.text[a:b] for sentence in document.sentences for a, b in sentence]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", " ", 1),
        CLEAN.replace("\t", " \t "),
        CLEAN.replace("\n", "\t\t\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n \n\n") + "\n\n",
        CLEAN.replace("\t", " NN I-NP "),
        "# a comment\n" + CLEAN,
        "TOKEN\tTAG\n" + CLEAN,
        re.sub(r"\S+", r'"\g<0>"', CLEAN),
        re.sub(r"(.+)\t(.+)", r"\2\t\1", CLEAN),
        "Mara PER\nVoss PER\nwon O\n\nOslo LOC\n",
        "1\tMara\tB-PER\t-\n2\tVoss\tI-PER\t-\n3\twon\tO\t-\n\n1\tOslo\tB-LOC\tname\n",
    ],
)
@pytest.mark.parametrize("name", ["data.conll", "data.txt"])
def test_forms_of_one_file(file, content, name):
    format = "conll" if " PER" in content else None
    assert summary(laminer.read(file(content, name), format=format)) == CLEAN_RESULT


def test_gzip(file):
    assert summary(laminer.read(file(gzip.compress(CLEAN.encode()), "a.conll.gz"))) == CLEAN_RESULT


def test_hash_tokens_are_not_comments(file):
    [document] = laminer.read(file("# id = 7\n#Oslo B-LOC\n# O\n"))
    assert (words(document), spans(document)) == (["#Oslo", "#"], [(0, 5, "LOC")])


def test_tokens_are_never_retyped_or_cut_at_spaces(file):
    tokens = ["10\xa0000", "New York", "NA", "null", "TRUE", "007", '"', "\xad"]
    [document] = laminer.read(file("".join(f"{token}\tB-X\n" for token in tokens)))
    assert words(document) == [entity.text for entity in document.entities] == tokens


def test_a_spreadsheets_quotes_are_undone(file):
    [document] = laminer.read(file('""""\tO\nOslo\tB-LOC\n","\tO\n'))
    assert words(document) == ['"', "Oslo", ","]


def test_marks_before_or_after_documents(file):
    for content in (
        "-DOCSTART- O\na O\n\nb O\n-DOCSTART- O\nc O",
        "a O\n\nb O\n\n-DOCSTART- O\nc O",
    ):
        assert [document.text for document in laminer.read(file(content))] == ["a\nb", "c"]


def test_text_comments_give_the_real_text(file):
    content = "# newdoc id = d1\n# text = Hi,  Oslo!\n1\tHi\tO\n2\t,\tO\n3\tOslo\tB-LOC\n4\t!\tO\n"
    [document] = laminer.read(file(content))
    assert (document.id, document.text, spans(document)) == ("d1", "Hi,  Oslo!", [(5, 9, "LOC")])


def test_two_tag_columns_after_an_index_are_layers(file):
    [document] = laminer.read(file("#\tsource\n1\tFC\tB-ORG\tO\n2\tOslo\tI-ORG\tB-LOC\n"))
    assert spans(document) == [(0, 7, "ORG"), (3, 7, "LOC")]


def test_unmarked_documents_are_chosen_by_measurement_and_announced(file, caplog):
    caplog.set_level(logging.INFO)
    names = [a + b + "x" for a in "abcdefgh" for b in "abcdefgh"]
    sentences = [f"{name} B-X\nand O\n{names[i - 1]} B-X\n\n" for i, name in enumerate(names)]
    running = file("".join(sentences))
    assert [len(document.sentences) for document in laminer.read(running)] == [16] * 4
    assert "every 16 sentences make one document" in caplog.text
    assert len(laminer.read(running, documents="file")) == 1
    assert len(laminer.read(file("".join(sentences[::2] + sentences[1::2])))) == 64
    assert "each sentence is one document" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a N O\nb N O\nc O\n", "line 3: 'c O' has 2 column.* other lines have 3"),
        ("a O\nNew York B-LOC\nb O\n", "line 2.*separate them with tabs"),
        ("a\tO\nb\t\nc\tO\n", "line 2: 'b' has 1 column"),
        ("a\tB-X\nb\t0\nc\tO\n", "line 2: '0' is not a tag"),
        ("a\tO\nb\tB-\nc\tB-X\n", "line 2: 'B-' is not a tag"),
        ("a\tO\nb\tB_X\nc\tI-X\nd\tPER-B\n", "line 2: 'B_X' is not a tag"),
        ("one two three\n", "none of its 3 columns holds tags"),
        (b"a O\nK\xf6ln B-LOC\n", "line 2: this is not utf-8 text.*--encoding"),
        (CLEAN.encode("utf-16"), "line 1: this is not utf-8"),
        (CLEAN.encode("utf-16-le"), "line 1: this is not utf-8"),
    ],
)
def test_a_defect_is_named_with_its_line(file, content, message):
    with pytest.raises(LaminerError, match=rf"data\.conll.*{message}"):
        laminer.read(file(content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding(file, encoding):
    assert laminer.read(file("Köln B-LOC\n".encode(encoding)), encoding=encoding)[0].text == "Köln"


@given(
    st.lists(
        st.lists(st.tuples(st.text("ab#-=O1é京'", min_size=1), st.booleans()), min_size=1),
        min_size=1,
    ),
    st.sampled_from(["IOB1", "IOB2", "BIOES", "BILOU", "BMES"]),
)
def test_there_and_back(tmp_path_factory, sentences, scheme):
    plain = Document.from_tokens([[word for word, _ in sentence] for sentence in sentences])
    entities = tuple(
        Entity(*span, "B-cell")
        for sentence, tokens in zip(sentences, plain.sentences, strict=True)
        for (_, is_entity), span in zip(sentence, tokens, strict=True)
        if is_entity
    )
    document = Document(plain.text, entities, sentences=plain.sentences)
    path = tmp_path_factory.getbasetemp() / "round.conll"
    laminer.write([document] * 2, path, scheme=scheme)
    assert summary(laminer.read(path)) == summary([document] * 2)
    assert laminer.read(path)[1].sentences == document.sentences


def test_raw_text_is_cut_so_that_columns_hold_its_entities(tmp_path):
    laminer.write([marked("[St. Anthony|PER] was [Oslo|LOC]-based. Yes")], tmp_path / "a.conll")
    [document] = laminer.read(tmp_path / "a.conll")
    assert document.text == "St . Anthony was Oslo -based .\nYes"
    assert [entity.text for entity in document.entities] == ["St . Anthony", "Oslo"]


def test_overlap_is_flattened_and_counted(tmp_path, caplog):
    nested = Document("Bank of Norway", (Entity(0, 14, "ORG"), Entity(8, 14, "LOC")))
    laminer.write([nested], tmp_path / "a.conll")
    assert spans(laminer.read(tmp_path / "a.conll")[0]) == [(0, 14, "ORG")]
    assert "entities that overlap another (1)" in caplog.text
