import csv
import gzip
import io
import json
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import assert_one_error, run

from laminer import Anonymizer, LaminerError
from laminer.privacy.files import TextFile
from laminer.privacy.key import Key
from laminer.privacy.restoring import Restorer

PIECES = ["Mara Voss", "MARA VOSS", "Zoë Ünal", "14 Alder Road, Leeds", "😀", *' ,;"\\\n\t/']
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def there_and_back(model, content, format, columns=(), style="numbered"):
    """The anonymised content, and a function that restores any."""
    key = Key()
    safe, _ = TextFile("f", content, format).anonymized(Anonymizer(model, style, key), columns)

    def restore(text, columns=()):
        return TextFile("f", text, format).restored(Restorer(key), columns)

    assert restore(safe) == restore(safe, columns) == content
    return safe, restore


@given(st.lists(st.tuples(CELLS, CELLS), max_size=3), st.sampled_from(",;\t"), st.booleans())
def test_a_table_changes_only_in_the_chosen_column(listed, rows, delimiter, quotes_all):
    stream = io.StringIO()
    quoting = csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
    csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows([("a", "b"), *rows])
    format = "tsv" if delimiter == "\t" else "csv"
    safe, _ = there_and_back(listed, stream.getvalue(), format, ["b"])
    _, *read = csv.reader(io.StringIO(safe, newline=""), delimiter=delimiter)
    expected = Anonymizer(listed).anonymize_many(b for _, b in rows)
    assert read == [[a, b] for (a, _), b in zip(rows, expected, strict=True)]


@given(CELLS, CELLS, st.booleans())
def test_json_changes_only_under_the_chosen_key(listed, other, text, is_ascii):
    record = {"text": other, "user": {"notes": [text, None]}, "n": 1.50}
    content = json.dumps(record, ensure_ascii=is_ascii) + "\r\n"
    safe, _ = there_and_back(listed, content, "jsonl", ["user.notes"])
    record["user"]["notes"][0] = Anonymizer(listed).anonymize(text)
    assert safe == json.dumps(record, ensure_ascii=is_ascii) + "\r\n"


def test_restoring_an_edited_file_quotes_what_needs_it(listed):
    safe, restore = there_and_back(listed, '\ufeffa,b\n1,"14 Alder Road, Leeds"\n\n', "csv")
    assert safe == '\ufeffa,b\n1,"[ADDRESS_1]"\n\n'
    assert (
        restore("x,y\n[ADDRESS_1],[ADDRESS_1]", ["y"]) == 'x,y\n[ADDRESS_1],"14 Alder Road, Leeds"'
    )
    safe, restore = there_and_back(listed, '{"id":4417, "n": 1.50}', "jsonl")
    assert safe == '{"id":"[ID_1]", "n": 1.50}'
    assert restore('["[ID_1]"]') == '["4417"]'


def test_a_first_row_of_data_is_not_taken_for_headings(listed):
    assert there_and_back(listed, "Mara Voss,Oslo\n", "csv")[0] == "[PERSON_1],[LOCATION_1]\n"
    assert there_and_back(listed, "PayPal,n\nPayPal,1\n", "csv")[0] == "PayPal,n\n[ORG_1],1\n"


def test_a_tsv_file_may_have_stray_quotes(listed):
    safe, _ = there_and_back(listed, 'a\tb\n"so\tOslo\n5"x\t"Oslo" it is\n', "tsv", ["b"])
    assert safe == 'a\tb\n"so\t[LOCATION_1]\n5"x\t"[LOCATION_1]" it is\n'


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("a,c\n1,2\n", "csv", "no column 'b'. It has a, c"),
        ("a,b\n1,Dear,Mara Voss\n", "csv", "line 2: the row has 3 cells"),
        ('a,b\n1,"Mara\n', "csv", "line 2: a quoted cell"),
        ('{"a": 1}\n', "jsonl", "no key 'b'"),
        ('{"b": 1}\n{"b": Mara}\n', "jsonl", "line 2: this is not JSON"),
    ],
)
def test_a_file_that_could_leave_the_column_visible_is_refused(listed, content, format, message):
    with pytest.raises(LaminerError, match=message):
        there_and_back(listed, content, format, ["b"])


@pytest.mark.slow
def test_a_folder_comes_back_as_a_folder_and_is_restored_byte_for_byte(tmp_path):
    files = {
        "a.txt": "Dear Mara Voss,\r\nwrite to mara@example.com.\r\n".encode("utf-16"),
        "deep/b.csv": b"\xef\xbb\xbfname;note\r\nMARA VOSS;fine\r\n",
        "c.jsonl.gz": gzip.compress(b'{"to":"mara@example.com"}\n', mtime=0),
    }
    (tmp_path / "in/deep").mkdir(parents=True)
    for name, content in (files | {"scan.pdf": b"%PDF-1.4 Mara Voss"}).items():
        (tmp_path / "in" / name).write_bytes(content)
    result = run("anonymize", "in", "-o", "out", "--key", "key", cwd=tmp_path)
    assert_one_error(result, "1 file was left out")
    assert "Hidden: 2 PERSON, 2 EMAIL." in result.stderr
    assert "Mara" not in result.stderr
    assert not (tmp_path / "out/scan.pdf").exists()
    assert (tmp_path / "out/deep/b.csv").read_bytes().endswith(b"\r\n[PERSON_1];fine\r\n")
    assert run("restore", "out", "-o", "back", "--key", "key", cwd=tmp_path).returncode == 0
    assert {name: (tmp_path / "back" / name).read_bytes() for name in files} == files
    answer = run("restore", "--key", "key", input="[PERSON_1], [PERSON_9]", cwd=tmp_path)
    assert answer.stdout == "Mara Voss, [PERSON_9]"
    assert "no value for [PERSON_9]" in answer.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("anonymize in/a.csv -o in/a.csv", "two purposes"),
        ("anonymize in/a.csv -o key --key key", "two purposes"),
        ("anonymize in -o out --key out/key", "Keep it out of"),
        ("anonymize in -o in/out", "in the input folder"),
        ("anonymize in/a.csv -o a.jsonl", "keeps that format"),
        ("anonymize --text Oslo --column a", "no columns"),
        ("restore in/a.csv --key key", "There is no key"),
    ],
)
def test_a_mistaken_command_writes_nothing(tmp_path, arguments, message):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_text("a\nMara Voss\n")
    assert_one_error(run(*arguments.split(), cwd=tmp_path), message)
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.csv"]


@pytest.mark.slow
def test_the_review_page_shows_text_as_text_and_switches_to_the_result(page, tmp_path):
    text = "<b>Write</b> to mara@example.com."
    run("anonymize", "--text", text, "--review", review := tmp_path / "review.html")
    assert stat.S_IMODE(review.stat().st_mode) == 0o600
    page.goto(review.as_uri())
    assert page.locator(".text").inner_text() == text
    assert page.locator("mark").get_attribute("data-label") == "[EMAIL_1]"
    page.check("#result")
    assert page.locator(".text").inner_text() == "<b>Write</b> to ."
