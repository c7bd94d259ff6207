import json

from toy import assert_one_error, run

from laminer import Document, Entity
from laminer.analysis.selection import choose


def tagged(text, score):
    """Its first word is an entity with this probability."""
    return Document(text, [Entity(0, text.index(" "), "X", score=score)])


def test_doubtful_texts_come_first_and_a_repeated_doubt_counts_less():
    pool = [
        tagged("Oslo won", 0.99),
        tagged("Lima won", 0.5),
        tagged("Lima lost", 0.49),
        tagged("Kyiv won", 0.3),
    ]
    assert choose(pool, 2) == [1, 3]
    assert sorted(choose(pool, 9)) == [0, 1, 2, 3]
    pool = [tagged("Lima won", 0.5), tagged("Kyiv won", 0.45)]
    assert choose(pool, 1, labelled=[Document("in Lima")]) == [1]


def test_the_command_gives_new_texts_with_their_ids_and_entities(file, toy_model, tagger):
    texts = ["Call Karl.", "Call  Karl.", "Meet Zorblax Quux now.", "It was nothing new.", " "]
    records = (json.dumps({"id": n, "text": text, "url": "x"}) for n, text in enumerate(texts))
    pool, done = file("\n".join(records), "pool.jsonl"), file("It was nothing new.", "done.txt")
    result = run("select", pool, "--model", toy_model, "-n", "5", "--exclude", done)
    chosen = {r["id"]: r for r in map(json.loads, result.stdout.splitlines())}
    assert sorted(chosen) == [0, 2]
    assert [e["text"] for e in chosen[0]["entities"]] == ["Karl"]
    assert chosen[0]["url"] == "x"
    assert "only 2" in result.stderr
    assert_one_error(run("select", pool, "-o", pool), "both an input and the output")


def test_a_text_file_is_a_pool_of_its_lines(file, toy_model):
    pool = file("Call Karl.\nOslo won.\nLima won.\n", "pool.txt")
    assert len(run("select", pool, "--model", toy_model, "-n", "2").stdout.splitlines()) == 2
