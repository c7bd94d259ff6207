import json
from pathlib import Path

import pytest
import toy

import laminer
from laminer import LaminerError


def test_the_memory_names_the_other_mentions_of_each_entity(tagger):
    text = "Call Karl. " + "so on " * 1500 + "\n\nWe met Karl in Oslo today. Call Karl. Call Karl."
    explanation = tagger.explain(text)
    assert explanation.document == tagger.tag(text)
    far, _, place, second, third = explanation.document.entities
    sources = [{s.start for s in e.get("mentions", ())} for e in explanation.evidence]
    assert (far.text, place.text) == ("Karl", "Oslo")
    # The memory reaches over one passage.
    assert sources[:3] == [set(), {second.start, third.start}, set()]


@pytest.mark.slow
def test_the_command(toy_model):
    arguments = ["explain", "--model", toy_model, "--text", "Call Karl. Meet Karl now."]
    assert "'Call Karl. Meet [Karl] now.'" in toy.run(*arguments).stdout
    (source,) = json.loads(toy.run(*arguments, "--json").stdout)["entities"][1]["evidence"][
        "mentions"
    ]
    assert (source["start"], source["text"]) == (5, "Karl")
    assert 0 < source["weight"] < 1


def test_a_model_without_explanations_says_so():
    with pytest.raises(LaminerError, match="format version 2"):
        laminer.load(Path(__file__).parents[1] / "stored/format-1").explain("Oslo won.")
