from itertools import combinations
from math import dist

from laminer.reports.colours import PALETTE, label_colours


def test_no_two_colours_look_alike():
    channels = [bytes.fromhex(colour[1:]) for colour in PALETTE]
    assert min(dist(*pair) for pair in combinations(channels, 2)) > 35


def test_a_usual_label_keeps_its_colour_whatever_else_is_on_the_page():
    many = label_colours(["ORG", "LOC", *map(str, range(100))])
    assert label_colours(["ORG"]).items() | label_colours(["LOC"]).items() <= many.items()
    assert set(many.values()) == set(PALETTE)
