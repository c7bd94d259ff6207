import json

import pytest
from toy import assert_one_error, run

from laminer import LaminerError, Tagger
from laminer.formats.patterns import read_patterns
from laminer.tagging.recognizers import patterns


def found(text, rules):
    return [(e.text, e.label) for e in Tagger([]).tag(text, patterns=rules).entities]


def test_matches_are_apart_and_never_empty():
    rules = {r"\d*": "NUMBER", r"INV-\d{6}": "INVOICE", r"\d+ kg": "WEIGHT"}
    expected = [("INV-123456", "INVOICE"), ("7 kg", "WEIGHT"), ("8", "NUMBER")]
    assert found("INV-123456 has 7 kg, 8", rules) == expected


def test_a_pattern_that_would_hang_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(patterns, "TIME_LIMIT_SECONDS", 0.05)
    with pytest.raises(LaminerError, match=r"\(a\|aa\)\+\$' took more than"):
        found("a" * 80 + "!", {"(a|aa)+$": "A"})


@pytest.mark.parametrize("pattern", ["(", "a{2,1}", "((a{999}){999}){999}"])
def test_a_bad_pattern_is_refused_with_its_line(file, pattern):
    path = file(f"a\tA\n\n{pattern}\tB\n", "rules.tsv")
    with pytest.raises(LaminerError, match="line 3: The pattern"):
        read_patterns([path], "utf-8", patterns.compile_pattern)


def test_a_pattern_file_is_not_read_as_a_table(file):
    def read(content, name="rules.csv"):
        return read_patterns([file(content, name)], "utf-8", patterns.compile_pattern)

    assert read('\ufeff"a{1,2}"; \tA\r\n') == [('"a{1,2}"; ', "A")]
    assert read("\\d{2,3}\n", "CODE.txt") == [(r"\d{2,3}", "CODE")]
    with pytest.raises(LaminerError, match="one tab"):
        read("INV-\\d+    INVOICE\n")


@pytest.mark.slow
def test_the_flag(file):
    result = run("tag", "--text", "See INV-123456.", "--patterns", file("INV-\\d{6}\tINVOICE"))
    assert [e["label"] for e in json.loads(result.stdout)["entities"]] == ["INVOICE"]
    assert_one_error(run("tag", "--text", "a", "--patterns", file("")), "has no patterns")
