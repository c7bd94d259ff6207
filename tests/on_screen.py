"""Measuring what a browser shows."""

ARABIC = "زار سمير القاهرة أمس!"
MIXED = f"{ARABIC}\n\n2005 was good for Google!"

_BOX = """(element, word) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const start = walker.currentNode.data.indexOf(word);
        if (start < 0) continue;
        const range = new Range();
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + word.length);
        return range.getBoundingClientRect().toJSON();
    }
}"""


def positions(element, words, side="left"):
    return [element.evaluate(_BOX, word)[side] for word in words]


def assert_each_paragraph_has_its_direction(element):
    """For `MIXED`, in either order of its paragraphs."""
    arabic = positions(element, ["أمس", "القاهرة", "سمير", "زار"])
    english = positions(element, ["2005", "was", "Google"])
    assert (arabic, english) == (sorted(arabic), sorted(english))
    assert english[0] < arabic[0]  # each starts at its own edge


def assert_on_separate_lines(element, words):
    tops = positions(element, words, "top")
    assert tops == sorted(set(tops))
    assert "\ufffd" not in element.text_content()


def colours(marks):
    return marks.evaluate_all("all => all.map(e => getComputedStyle(e).backgroundColor)")
