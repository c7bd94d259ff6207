import json

import pytest
import toy
from toy import marked

import laminer
from laminer import LaminerError

PLANTED = [
    marked("Hi. We met [Karl|LOC] in [Oslo|LOC] today."),
    marked("Hi. Meet [Ines Berg|PER] now. Hi. Lima won."),
    marked("Hi. Call [Mara|PER] Voss."),
]


@pytest.mark.slow
def test_planted_mistakes_come_first_with_their_place_and_remedy(tmp_path):
    # Line breaks in company names would take longer to learn.
    clean = [document for document in toy.corpus(400) if "ACME" not in document.text][:250]
    laminer.write([*clean, *PLANTED], tmp_path / "a.jsonl")
    settings = toy.set_options(toy.TINY | {"folds": 2, "epochs": 14})
    found = json.loads(toy.run("audit", tmp_path / "a.jsonl", "--json", *settings).stdout)
    assert {
        (s["line"], s["kind"], s["suggested"]["text"], s["suggested"]["label"]) for s in found[:3]
    } == {
        (251, "wrong type", "Karl", "PER"),
        (252, "unlabelled", "Lima", "LOC"),
        (253, "wrong boundary", "Mara Voss", "PER"),
    }


def test_copies_of_a_few_texts_cannot_be_audited():
    with pytest.raises(LaminerError, match="10 different documents, and there are 3"):
        laminer.audit(PLANTED * 9, vectors="none")
