"""The report, tagged text and a notebook's display, in Chromium."""

import pytest
import toy
from on_screen import (
    ARABIC,
    MIXED,
    assert_each_paragraph_has_its_direction,
    assert_on_separate_lines,
    colours,
)
from toy import marked

import laminer
from laminer import Document, Entity
from laminer.reports.colours import USUAL_LABELS

pytestmark = [pytest.mark.xdist_group("page"), pytest.mark.slow]

TEXT = '<b>Acme</b> of Norway & <script>alert("x")</script> $5 \ud83c'
NESTED = Document(TEXT, (Entity(0, 21, '<i>"ORG'), Entity(15, 21, "LOC")), id="<u>1</u>")
SHOWN = TEXT.replace("\ud83c", "\ufffd")
WITHOUT_LABELS = (
    "e => { e.querySelectorAll('small').forEach(s => s.remove()); return e.textContent }"
)
LABEL = "e => getComputedStyle(e, '::after').content"


@pytest.fixture
def show(page, tmp_path):
    """Opens documents as `--to html` writes them."""

    def show(*documents):
        laminer.write(documents, tmp_path / "a.html")
        page.goto((tmp_path / "a.html").as_uri())

    return show


@pytest.fixture(params=["file", "notebook"])
def display(request, page, show):
    """Shows a document in one of the two ways, and gives the element with its text."""

    def display(document):
        if request.param == "file":
            show(document)
            return page.locator(".text")
        page.set_content(document._repr_html_())
        return page.locator("div")

    return display


@pytest.fixture
def report(page, tmp_path):
    def report(gold, predicted, **options):
        scores = laminer.error_report(gold, predicted, tmp_path / "report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return scores

    return report


def test_tagged_text_shows_nested_entities_and_markup_stays_text(page, show):
    show(NESTED, Document("a b c", (Entity(0, 3, "X"), Entity(2, 5, "Y"))))
    assert page.locator("article b, i, u, script").count() == 0
    assert page.locator(".text").all_text_contents() == [SHOWN, "a b c"]
    labels = page.locator("mark").evaluate_all("all => all.map(e => e.dataset.label)")
    assert labels == ['<i>"ORG', "LOC", "X", None, "Y"]
    assert page.locator("mark mark").all_text_contents() == ["Norway", "b"]
    assert page.locator("mark[title=Y]").all_text_contents() == ["b", " c"]


def test_a_document_in_a_notebook(page):
    page.set_content(NESTED._repr_html_())
    assert page.locator("small").all_text_contents() == ["LOC", '<i>"ORG']
    assert page.locator("div").evaluate(WITHOUT_LABELS) == SHOWN
    assert page.locator("mark mark").text_content() == "Norway"


def test_each_paragraph_has_its_own_direction(display):
    assert_each_paragraph_has_its_direction(display(Document(MIXED, [(4, 8, "PER")])))
    # Here a label in Latin letters comes before the paragraph's first letter.
    text = f"2005 was good for Google!\n\n[1999|DATE] {ARABIC}"
    assert_each_paragraph_has_its_direction(display(marked(text)))


def test_control_characters_break_lines(display):
    words = ["one", "two", "three", "four", "five"]
    assert_on_separate_lines(display(Document("one\ftwo\vthree\rfour\u2028five")), words)


def test_a_label_does_not_break_the_browsers_search(page, show):
    show(marked("[Time Warner|ORG] said so."))
    assert "ORG" in page.locator("mark").evaluate(LABEL)
    assert page.evaluate("find('Time Warner said')")


@pytest.mark.parametrize("labels", [USUAL_LABELS, [f"TYPE_{n}" for n in range(18)]])
def test_colours_are_distinct_and_stable_and_the_legend_filters(page, show, labels):
    documents = [Document("name", [(0, 4, label)]) for label in labels]
    show(*reversed(documents))
    before = colours(page.locator("mark"))[::-1]
    show(*documents)
    assert colours(page.locator("mark")) == before
    assert len(set(before)) == len(labels)

    assert (
        page.locator(".legend").bounding_box()["y"] < page.locator("mark").first.bounding_box()["y"]
    )
    page.get_by_label(labels[0], exact=True).uncheck()
    assert colours(page.locator("mark")) == ["rgba(0, 0, 0, 0)", *before[1:]]
    assert page.locator("mark").first.evaluate(LABEL) == "none"


def test_the_report(page, toy_model, tmp_path):
    gold = [*toy.corpus(30, seed=4), NESTED, marked("Call [Karl|LOC]. [Hi. Oslo|LOC] won.")]
    laminer.write(gold, tmp_path / "gold.jsonl")
    arguments = ["evaluate", tmp_path / "gold.jsonl", "--model", toy_model, "--precision", 0.9]
    printed = toy.run(*arguments, "--report", tmp_path / "report.html").stdout
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert [url for url in requested if not url.endswith("report.html")] == []

    report = laminer.evaluate(gold, laminer.load(toy_model).tag_many(gold))
    assert page.locator("#labels tfoot b").text_content() == f"{100 * report.f1:.1f}"
    assert '<i>"ORG' in page.locator("#labels th").all_text_contents()
    assert sum(map(int, page.locator("td.right").all_text_contents())) == report.correct
    seen, unseen = (
        int(row.locator("td").nth(3).text_content())
        for row in page.locator("#names tbody tr").all()
    )
    assert (seen + unseen, unseen) == (report.gold, 3)
    assert page.locator("svg[role=img]").count() == 2
    goals = page.locator("#goals tbody th").all_text_contents()
    assert goals == [f"{rate}% precision" for rate in (90, 95, 98, 99)]
    assert f"--min-score {page.locator('.wanted td').first.text_content()}:" in printed
    page.get_by_text("Wrong type").click()
    assert page.locator("details[open]").get_by_text("gold.jsonl, line 32").is_visible()
    assert page.locator("#mistakes b, #mistakes i, script, .warning").count() == 0


def test_a_report_on_the_training_data_warns_and_makes_up_no_score(page, report, tagger):
    assert report([marked("[Karl|PER] flew to [Oslo|LOC].")], tagger).f1 == 1
    assert "Every name here was seen" in page.locator(".warning").text_content()
    unseen = page.locator("#names tbody tr").last.locator("td").all_text_contents()
    assert unseen == ["–", "–", "–", "0", "0"]


def test_a_mistake_in_brat_has_the_line_of_its_entity(page, report, file):
    text = "Oslo and Lima and Bern"
    file(text, "a.txt")
    gold = file("T1\tLOC 0 4\tOslo\nT2\tLOC 9 13\tLima\n", "a.ann")
    report(gold, [Document(text, [(0, 4, "LOC"), (18, 22, "LOC")])])
    assert page.locator(".place").all_text_contents() == [
        f"{gold}, line 2",
        f"{gold}, character 18",
    ]


def test_a_long_report_on_a_narrow_screen(page, report):
    labels = ["A_RATHER_LONG_NAME_FOR_A_LABEL"] * 250 + USUAL_LABELS
    gold = [Document(f"two words {n}", [(0, 9, label)]) for n, label in enumerate(labels)]
    predicted = [Document(d.text, [Entity(0, 9, "OTHER", score=0.7)]) for d in gold]
    report(gold, predicted, token_level=True, recall=0.5)
    assert "Everything below them counts whole entities" in page.locator("p").first.text_content()
    overflowing = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id)"
    for width in (1100, 390):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("html, section").evaluate_all(overflowing) == []

    page.get_by_text("Wrong type").click()
    shown = "all => all.filter(e => getComputedStyle(e).display != 'none').length"
    assert page.locator("li").evaluate_all(shown) == 270
    for label in ("OTHER", labels[0]):
        page.get_by_label(label, exact=True).uncheck()
    assert page.locator("li").evaluate_all(shown) == 20
