"""The report, tagged text and a notebook's display, in Chromium."""

import pytest
import toy

import laminer
from laminer import Document, Entity

pytestmark = pytest.mark.xdist_group("page")

TEXT = '<b>Acme</b> of Norway & <script>alert("x")</script> $5 \ud83c'
NESTED = Document(TEXT, (Entity(0, 21, '<i>"ORG'), Entity(15, 21, "LOC")), id="<u>1</u>")
SHOWN = TEXT.replace("\ud83c", "\ufffd")
WITHOUT_LABELS = (
    "e => { e.querySelectorAll('small').forEach(s => s.remove()); return e.textContent }"
)


def test_tagged_text_shows_nested_entities_and_markup_stays_text(page, tmp_path):
    crossing = Document("a b c", (Entity(0, 3, "X"), Entity(2, 5, "Y")))
    laminer.write([NESTED, crossing], tmp_path / "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.locator("article b, i, u, script").count() == 0
    assert page.locator("article").first.locator("small").all_text_contents() == ["LOC", '<i>"ORG']
    assert [text.evaluate(WITHOUT_LABELS) for text in page.locator(".text").all()] == [
        SHOWN,
        "a b c",
    ]
    assert page.locator("mark mark").all_text_contents() == ["Norway", "b"]
    assert page.locator("mark[title=Y]").all_text_contents() == ["b", " c"]


def test_a_document_in_a_notebook(page):
    page.set_content(NESTED._repr_html_())
    assert page.locator("div").evaluate(WITHOUT_LABELS) == SHOWN
    assert page.locator("mark mark").text_content() == "Norway"


def test_the_report(page, toy_model, tmp_path):
    gold = [*toy.corpus(30, seed=4), NESTED, toy.marked("Call [Karl|LOC]. [Hi. Oslo|LOC] won.")]
    laminer.write(gold, tmp_path / "gold.jsonl")
    arguments = ["evaluate", tmp_path / "gold.jsonl", "--model", toy_model]
    assert toy.run(*arguments, "--report", tmp_path / "report.html").returncode == 0
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert len(requested) == 1

    report = laminer.evaluate(gold, laminer.load(toy_model).tag_many(gold))
    assert page.locator("#labels tfoot b").text_content() == f"{100 * report.f1:.1f}"
    assert '<i>"ORG' in page.locator("#labels th").all_text_contents()
    assert sum(map(int, page.locator("td.right").all_text_contents())) == report.correct
    seen, unseen = (
        int(row.locator("td").nth(3).text_content())
        for row in page.locator("#names tbody tr").all()
    )
    assert (seen + unseen, unseen) == (report.gold, 3)
    assert page.get_by_role("img").count() == 2
    page.get_by_text("Wrong type").click()
    assert page.locator("details[open]").get_by_text("gold.jsonl, line 32").is_visible()
    assert page.locator("#mistakes b, #mistakes i, script").count() == 0


def test_the_report_never_replaces_its_input(tmp_path):
    laminer.write([NESTED], path := tmp_path / "gold.jsonl")
    toy.assert_one_error(toy.run("evaluate", path, "--report", path), "both an input")
