"""The server's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from laminer import Document, Entity

pytestmark = pytest.mark.xdist_group("page")


def submit(page, text):
    page.get_by_label("Text").fill(text)
    page.get_by_role("button", name="Find entities").click()


class Nested:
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
