"""The annotation page in a browser."""

import threading
from contextlib import ExitStack

import pytest
import uvicorn
from playwright.sync_api import expect

import laminer
from laminer import Document
from laminer.integrations.annotation.app import create_app
from laminer.integrations.server import listen

pytestmark = pytest.mark.slow


@pytest.fixture
def visit(project_of):
    with ExitStack() as stack:

        def start(page, *texts, **options):
            project = project_of([Document(text, annotated=False) for text in texts], **options)
            listener = stack.enter_context(listen("127.0.0.1", 0))
            port = listener.getsockname()[1]
            server = uvicorn.Server(uvicorn.Config(create_app(project, port), log_level="error"))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            page.on("pageerror", lambda error: pytest.fail(str(error)))
            page.goto(f"http://127.0.0.1:{port}")
            expect(page.locator("#text span").first).to_be_visible()

        yield start


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def word(page, text):
    return page.locator("#text").get_by_text(text, exact=True)


def saved(page, output, count):
    expect(page.locator("#progress")).to_contain_text(f"{count} saved")
    documents = laminer.read(output) if count else []
    return [[(e.text, e.label) for e in document.entities] for document in documents]


def test_the_keyboard_does_everything(page, visit, output):
    visit(page, "Mara Voss flew to Oslo today.", "Mara Voss flew to Oslo again.")
    press(page, "ArrowRight Shift+ArrowRight 1 ArrowRight ArrowRight ArrowRight 1 2 +")
    page.keyboard.type("Big deal")  # letters that are otherwise commands
    press(page, "Enter")
    expect(page.locator("#new-label")).to_be_hidden()
    press(page, "ArrowRight 3 u Enter")
    assert saved(page, output, 1) == [[("Mara Voss", "PER"), ("Oslo", "LOC")]]

    press(page, "b")
    expect(page.locator("#about")).to_contain_text("Text 1")
    press(page, "ArrowDown Backspace ArrowDown 3 Enter")
    expect(page.locator("#about")).to_contain_text("Mark every entity")
    assert saved(page, output, 1) == [[("Oslo", "Big deal")]]

    press(page, "s")
    expect(page.locator("#about")).to_contain_text("no texts left")
    press(page, "u")
    expect(page.locator("#progress")).to_contain_text("0 skipped · 1 left")


def test_offsets_hold_after_emoji_and_markup_stays_text(page, visit, output):
    text = "👩‍👩‍👧 🇳🇴 <b>José</b> &amp; 𝒦arl met\r\nMara Voss in 北京."
    visit(page, text)
    assert page.locator("#text").text_content() == text
    word(page, "𝒦arl").click()
    press(page, "1")
    first, last = (word(page, name).bounding_box() for name in ("Mara", "Voss"))
    page.mouse.move(first["x"] + first["width"] / 2, first["y"] + 8)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] / 2, last["y"] + 8, steps=3)
    page.mouse.up()
    page.get_by_role("button", name="PER").click()
    word(page, "北").click()
    word(page, "京").click(modifiers=["Shift"])
    press(page, "2 Enter")
    assert saved(page, output, 1) == [[("𝒦arl", "PER"), ("Mara Voss", "PER"), ("北京", "LOC")]]


def test_arrows_follow_right_to_left_text(page, visit, output):
    visit(page, "سافر محمد علي إلى القاهرة.")
    assert word(page, "سافر").bounding_box()["x"] > word(page, "القاهرة").bounding_box()["x"]
    press(page, "ArrowLeft ArrowLeft Shift+ArrowLeft 1 Enter")
    assert saved(page, output, 1) == [[("محمد علي", "PER")]]


def test_a_suggestion_is_corrected_by_touch_on_a_phone(browser, visit, output):
    phone = {"viewport": {"width": 320, "height": 600}, "has_touch": True, "is_mobile": True}
    with browser.new_page(**phone) as page:
        phrases = {"York": "LOC", "May": "PER", "Lima": "LOC"}
        visit(page, f"From New York to Lima in May: {'x' * 90}", phrases=phrases)
        expect(page.locator("mark.suggested")).to_have_count(3)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        for target in (
            word(page, "New"),
            word(page, "York"),
            page.get_by_role("button", name="LOC"),
        ):
            target.tap()
        for target in (word(page, "May"), page.locator("#remove"), page.locator("#accept")):
            target.tap()
        assert saved(page, output, 1) == [[("New York", "LOC"), ("Lima", "LOC")]]


def test_a_decision_that_fails_stays_on_the_page(page, visit, output):
    visit(page, "Karl won.")
    page.route("**/decisions", lambda route: route.abort(), times=1)
    press(page, "ArrowRight 1 Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    press(page, "Enter")
    assert saved(page, output, 1) == [[("Karl", "PER")]]
