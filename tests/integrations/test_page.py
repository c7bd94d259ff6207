"""The server's page, in Chromium."""

import threading

import pytest
from on_screen import (
    MIXED,
    assert_each_paragraph_has_its_direction,
    assert_on_separate_lines,
    colours,
)
from playwright.sync_api import expect

from laminer import Document, Entity

pytestmark = [pytest.mark.xdist_group("page"), pytest.mark.slow]


def submit(page, text):
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Find entities").click()


class Nested:
    labels = ("<i>ORG</i>", "TAG", "NAME", "NEXT")

    def tag_many(self, texts, options):
        found = (0, 11, "<i>ORG</i>"), (0, 3, "TAG"), (3, 7, "NAME"), (11, 12, "NEXT")
        return [Document(text, tuple(Entity(*e, score=0.5) for e in found)) for text in texts]


def test_a_text_is_marked_and_markup_stays_text(page, url):
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url)
    text = '🎉🎉 Mara Voss flew to Oslo.\n\n<img src=x onerror="alert(1)"> &amp; <b>bold</b>'
    submit(page, text)
    expect(page.get_by_role("status")).to_contain_text("entities")
    assert page.locator("#marked").text_content() == text
    assert page.locator("#marked mark").all_text_contents()[:2] == ["Mara Voss", "Oslo"]
    assert page.locator("td").all_text_contents()[:4] == ["Mara Voss", "PER", "3", "12"]
    assert page.locator("img, b").count() == 0
    assert (requested, complaints) == ([f"{url}/", f"{url}/tag"], [])

    submit(page, "it rained")
    expect(page.get_by_role("status")).to_have_text("No entities")
    expect(page.get_by_role("table")).to_be_hidden()


def test_a_token_nested_entities_and_refusals(page, serving):
    with serving(Nested(), token="secret", body_bytes=100) as url:
        page.goto(url)
        submit(page, "<b>Acme</b>! won")
        expect(page.get_by_role("status")).to_have_text("This server needs its token.")
        page.get_by_label("Token").fill("secret")
        page.get_by_label("Text").press("Control+Enter")
        expect(page.get_by_role("status")).to_have_text("4 entities")
        assert page.locator("#marked > mark").all_text_contents() == ["<b>Acme</b>", "!"]
        assert page.locator("#marked mark mark").all_text_contents() == ["<b>", "Acme"]
        assert page.locator("td").all_text_contents()[:2] == ["<b>Acme</b>", "<i>ORG</i>"]
        assert page.locator("b, i").count() == 0

        submit(page, "x" * 100)
        expect(page.get_by_role("status")).to_contain_text("at most 100 bytes")
        expect(page.locator("#marked")).to_be_hidden()


def test_directions_and_control_characters(page, url):
    page.goto(url)
    submit(page, MIXED)
    expect(page.get_by_role("status")).to_contain_text("entit")
    assert_each_paragraph_has_its_direction(page.locator("#marked"))
    submit(page, "one\ftwo\vthree")
    expect(page.locator("#marked")).to_contain_text("three")
    assert_on_separate_lines(page.locator("#marked"), ["one", "two", "three"])


def test_colours_are_those_of_other_pages_and_the_legend_filters(page, url, english):
    text = "Mara Voss left Microsoft and flew to Oslo."
    page.set_content(english.tag(text)._repr_html_())
    expected = colours(page.locator("mark"))
    page.goto(url)
    for each, status in (("They flew to Oslo.", "1 entity"), (text, "3 entities")):
        submit(page, each)
        expect(page.get_by_role("status")).to_have_text(status)
    assert colours(page.locator("#marked mark")) == expected
    assert len(set(expected)) == 3
    page.get_by_role("checkbox", name="ORG").uncheck()
    assert page.locator("#marked mark").all_text_contents() == ["Mara Voss", "Oslo"]
    assert page.locator("tbody tr").count() == 2


def test_the_page_tells_of_a_frozen_server_and_of_an_edited_text(page, serving):
    thawed = threading.Event()

    class Frozen(Nested):
        def tag_many(self, texts, options):
            thawed.wait(120)
            return super().tag_many(texts, options)

    with serving(Frozen()) as url:
        page.goto(url)
        page.evaluate("() => { const wait = setTimeout; setTimeout = (then) => wait(then, 50); }")
        submit(page, "<b>Acme</b>! won")
        expect(page.get_by_role("status")).to_have_text("The server has not answered yet.")
        thawed.set()
        expect(page.get_by_role("status")).to_have_text("4 entities")
    page.get_by_label("Text").fill("Another text")
    expect(page.get_by_role("status")).to_have_text("The text has changed since it was tagged.")
    page.get_by_label("Text").fill("<b>Acme</b>! won")
    expect(page.get_by_role("status")).to_have_text("4 entities")
