import pytest
from toy import marked

import laminer
from laminer import Document, LaminerError

GOLD = [marked("[Oslo|LOC] won."), marked("Call [Karl|PER].")]


def test_a_printed_report_shows_f1():
    report = laminer.evaluate(GOLD, [GOLD[0], Document(GOLD[1].text)])
    assert str(report).splitlines() == [
        "F1 66.67, precision 100.00, recall 50.00 (2 gold, 1 predicted), "
        "by entity in conlleval mode",
        "  LOC  F1 100.00, precision 100.00, recall 100.00 (1 gold, 1 predicted)",
        "  PER  F1 0.00, precision 0.00, recall 0.00 (1 gold, 0 predicted)",
    ]


def test_the_page_is_written_from_files_or_documents(tmp_path, tagger):
    laminer.write(GOLD, gold := tmp_path / "gold.jsonl")
    page = tmp_path / "report.html"
    assert laminer.error_report(gold, tagger, page, precision=0.97).f1 == 1
    assert "97% precision" in page.read_text("utf-8")
    assert laminer.error_report(GOLD, gold, page, train=GOLD[:1]).f1 == 1
    assert "Seen in training" in page.read_text("utf-8")


def test_mistakes_in_the_arguments(tmp_path):
    laminer.write(GOLD, gold := tmp_path / "gold.jsonl")
    with pytest.raises(LaminerError, match="both an input and the output"):
        laminer.error_report(gold, GOLD, gold)
    assert laminer.read(gold)[0].text == "Oslo won."
    with pytest.raises(LaminerError, match="from 0 to 1"):
        laminer.error_report(GOLD, GOLD, tmp_path / "report.html", precision=98)
