"""A generated corpus that a tiny model learns in seconds, and helpers for comparing results."""

import random
import re
import subprocess
import sys

import pytest

from laminer import Document, Entity

TINY = {
    "vectors": "none",
    "character_width": 12,
    "n_character_filters": 24,
    "frequent_word_width": 16,
    "fusion_width": 32,
    "word_width": 32,
    "sentence_width": 24,
    "memory_width": 12,
    "document_width": 12,
    "word_dropout": 0.1,
    "sentence_dropout": 0.1,
    "learning_rate": 0.01,
}
NAMES = {
    "PER": ["Mara Voss", "Tim OʼDell", "José", "Ines Berg", "Karl"],
    "LOC": ["Oslo", "Lima", "New York", "दिल्ली", "Zürich"],
    "ORG": ["ACME LLC", "BETA LLC", "ACME BETA LLC"],
}
TEMPLATES = [
    "{PER} flew to {LOC}.",
    "We met {PER} in {LOC} today.",
    "Call {PER}.",
    "Ask {PER}’s team about {ORG}.",
    "See {PER} now",
    "Dear {PER}, {LOC} won.",
    "Meet {PER} now.",
    "Hi. {LOC} won.",
    "nothing new and so on and so on and {PER} and so on and so on",
    "It was nothing new.",
    "我住在[北京|LOC]",
    "He had [St. Anthony's fire|ILL] again.",
    "A [Lidocaine|DRUG]-induced rash.",
    "Paid by [ACME|ORG]\n[BETA LLC|ORG] today.",
    "Paid by [ACME BETA LLC|ORG] today.",
]


def marked(markup):
    """A document from text such as `[Oslo|LOC] won`."""
    text, entities = "", []
    for plain, name, label in re.findall(r"(?s)([^\[]*)(?:\[(.*?)\|(.*?)\])?", markup):
        text += plain
        if name:
            entities.append(Entity(len(text), len(text) + len(name), label))
            text += name
    return Document(text, tuple(entities))


def corpus(size, seed=0):
    generator = random.Random(seed)

    def sentence():
        names = {label: f"[{generator.choice(found)}|{label}]" for label, found in NAMES.items()}
        return generator.choice(TEMPLATES).format(**names)

    def document():
        markup = " ".join(sentence() for _ in range(generator.randint(1, 3)))
        return marked(markup.replace("Mara Voss", generator.choice(["Mara Voss", "Mara\nVoss"])))

    return [document() for _ in range(size)]


def invented_names(count):
    generator = random.Random(0)
    return ["".join(generator.choices("bdgklmnaeiou", k=6)).title() for _ in range(count)]


def spans(document):
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def assert_same_entities(first, second):
    assert spans(first) == spans(second)
    scores = [entity.score for entity in second.entities]
    assert [entity.score for entity in first.entities] == pytest.approx(scores, abs=1e-4)


def command(*arguments):
    return [sys.executable, "-m", "laminer", *map(str, arguments)]


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": ""} | options
    return subprocess.run(command(*arguments), encoding="utf-8", timeout=300, **options)


def assert_one_error(result, *phrases):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert result.stderr.count("Error") == 1
    for phrase in phrases:
        assert phrase in result.stderr.splitlines()[-1]


def set_options(settings):
    return [part for key, value in settings.items() for part in ("--set", f"{key}={value}")]
