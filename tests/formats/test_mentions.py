import csv
import io
from dataclasses import replace

from toy import marked, run

import laminer
from laminer import Document

ARTICLE = marked(
    "[BA|ORG] cuts jobs\n\nMr. [Rod Eddington|PER] runs [British Airways|ORG]. "
    '"It is hard," [Eddington|PER] said.'
)


def test_each_record_has_its_sentence_and_group():
    records = laminer.mentions([Document("Nothing."), ARTICLE, replace(ARTICLE, id="b")])
    middle = "Mr. Rod Eddington runs British Airways."
    assert [(r["id"], r["group"], r["name"], r["sentence"]) for r in records[:4]] == [
        (2, 1, "British Airways", "BA cuts jobs"),
        (2, 2, "Rod Eddington", middle),
        (2, 1, "British Airways", middle),
        (2, 2, "Rod Eddington", '"It is hard," Eddington said.'),
    ]
    assert records[4:] == laminer.mentions(replace(ARTICLE, id="b"))


def test_a_sentence_holds_its_whole_entity_and_has_a_limit():
    (crossing,) = laminer.mentions(marked("Hi. We saw [Oklahoma! The Musical|MISC] twice. Bye."))
    assert crossing["sentence"] == "We saw Oklahoma! The Musical twice."
    (endless,) = laminer.mentions(marked("a " * 900 + "[Oslo|LOC]" + " b" * 900))
    assert endless["sentence"] == "…" + "a " * 250 + "Oslo" + " b" * 250 + "…"


def test_the_csv_holds_the_records_and_no_formula(tmp_path):
    documents = [ARTICLE, marked("=[Oslo|LOC]+1")]
    laminer.write(documents, tmp_path / "in.jsonl")
    run("convert", tmp_path / "in.jsonl", "--to", "mentions", "-o", tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_bytes().decode("utf-8-sig")
    *rows, last = csv.DictReader(io.StringIO(content))
    records = laminer.mentions(ARTICLE)
    assert rows == [{k: "" if v is None else str(v) for k, v in r.items()} for r in records]
    assert last["sentence"] == "'=Oslo+1"
    laminer.write(documents, tmp_path / "plain.csv")
    assert "sentence" not in (tmp_path / "plain.csv").read_text("utf-8")
