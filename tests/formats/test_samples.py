"""Files as other tools write them, and the same annotations written in many other ways."""

import csv
import io
import json
from pathlib import Path

import pytest

import laminer
from laminer import LaminerError

FOLDER = Path(__file__).parent / "samples"
EXPECTED = list(map(json.loads, (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()))


def found(documents):
    return [[entity.text, entity.label] for d in documents for entity in d.entities]


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_sample(expected):
    path = FOLDER / expected["file"]
    if "refuse" in expected:
        with pytest.raises(LaminerError, match=expected["refuse"]):
            laminer.read(path)
        return
    documents = laminer.read(path)
    texts = [document.text for document in documents]
    assert found(documents) == expected["entities"]
    assert (texts, len(texts)) == (
        expected.get("texts", texts),
        expected.get("documents", len(texts)),
    )


TEXTS = ["Mara Voss flew to Oslo .", "Nobody called back .", "Ask Ivo today ."]
TAGS = ["B-PER I-PER O O B-LOC O", "O O O O", "O B-PER O O"]
SPANS = [[(0, 9, "PER"), (18, 22, "LOC")], [], [(4, 7, "PER")]]
BY_TOKEN = [[(0, 2, "PER"), (4, 5, "LOC")], [], [(1, 2, "PER")]]
FOUND = [["Mara Voss", "PER"], ["Oslo", "LOC"], ["Ivo", "PER"]]
ROWS = [(text, text.split(), tags.split()) for text, tags in zip(TEXTS, TAGS, strict=True)]


def columns(row, tag=str, gap="\n", heading=""):
    """`row` is a template of the sentence's number `s`, the token's `i`, the word and the tag."""
    return heading + gap.join(
        "".join(
            row.format(s=s, i=i, w=w, t=tag(t)) + "\n"
            for i, (w, t) in enumerate(zip(words, tags, strict=True), 1)
        )
        for s, (_, words, tags) in enumerate(ROWS, 1)
    )


def table(heading, row, **options):
    out = io.StringIO()
    rows = [row(*parts, spans) for parts, spans in zip(ROWS, SPANS, strict=True)]
    csv.writer(out, **options).writerows([heading] * bool(heading) + rows)
    return out.getvalue()


def records(span, key="entities", text="text", spans=SPANS):
    return [
        {text: own if "tok" not in text else own.split()}
        | {key: [span(a, b, label, own[a:b]) for a, b, label in listed]}
        for own, listed in zip(TEXTS, spans, strict=True)
    ]


def lines(listed):
    return "".join(json.dumps(record) + "\n" for record in listed)


def inline(template, line="{}\n"):
    marked = []
    for text, spans in zip(TEXTS, SPANS, strict=True):
        for a, b, label in reversed(spans):
            text = text[:a] + template.replace("NAME", text[a:b]).replace("LABEL", label) + text[b:]
        marked.append(line.format(text))
    return "".join(marked)


def attached(template):
    return "".join(" ".join(map(template.format, words, tags)) + "\n" for _, words, tags in ROWS)


def suffixed(separator):
    return lambda tag: tag if tag == "O" else f"{tag[2:]}{separator}{tag[0]}"


PAIRS = [(text, {"entities": spans}) for text, spans in zip(TEXTS, SPANS, strict=True)]
NATIVE = records(lambda a, b, label, _: {"start": a, "end": b, "label": label})
CONLLU = "{i}\t{w}\t_\tX\t_\t_\t0\tdep\t_\t"
FORMS = [
    ("a.txt", columns("{w} {t}", suffixed("_"))),
    ("a.csv", columns("{s},{w},{t}", suffixed("-"), "")),
    ("a.txt", columns("{w}\t{t}", lambda tag: tag.replace("-", "_"))),
    ("a.txt", columns("{w} {t}", lambda tag: tag[0].lower() + tag[1:])),
    ("a.txt", columns("{w} {t}", lambda tag: "0" if tag == "O" else tag)),
    ("a.txt", columns("{w}\t{t}", lambda tag: tag[2:] or "o")),
    ("a.txt", columns("{w}\t{t}", lambda tag: tag[2:] or "O")),
    ("a.txt", columns("de:{w}\t{t}")),
    ("a.tsv", columns("{w}\t{t}", heading="Wort\tKlasse\n")),
    ("a.txt", columns("{w} {t}", heading="TERM ENTITY\n")),
    ("a.tsv", columns("s{s}\t{w}\t{t}", gap="")),
    ("a.tsv", columns("{s}\t{i}\t{w}\t{t}", gap="")),
    ("a.tsv", columns("{i}\t{w}\t{t}", gap="")),
    ("a.csv", columns("doc1;{s};{w};NN;{t}", gap="")),
    ("a.csv", columns("{w},{t},{s}", gap="")),
    ("a.csv", columns("{s},{t},{w}", gap="")),
    ("a.csv", columns("{s},{w},{t}", gap="").replace("\n", "\n\n", 1)),
    ("a.csv", columns("{w},{t},{s}", gap="", heading="word,tag,utterance\n")),
    ("a.csv", columns("{s},{w},{t}", gap="", heading="Satz,Wort,Klasse\n")),
    ("a.csv", columns("{w},{t}", heading="text,Entity\n")),
    ("a.csv", columns("{w},{t}", lambda tag: tag[2:] or "O", heading="Term,Class\n")),
    ("a.csv", columns("{w},NN,{t}", heading="word,tag,entity\n")),
    ("a.csv", "Here it is:\n```csv\n" + columns("{w},{t}", heading="word,tag\n") + "```\n"),
    ("a.txt", "```\n" + columns("{w} {t}") + "```"),
    (
        "a.txt",
        columns("| {s} | {w} | {t} |", gap="", heading="| sent | word | tag |\n|---|---|---|\n"),
    ),
    ("a.conll", columns("{i} {w} O I-NP {t}")),
    ("a.conll", columns("{i}\t{w}\t{t}\tB-NP")),
    ("a.conllu", columns(CONLLU + "Lang=en|NamedEntity={t}")),
    ("a.conllu", columns("{i}\t{w}\t{t}")),
    ("a.txt", columns("{i}\t{w}\t{t}\t_", heading="# global.columns = ID FORM NER MISC\n")),
    ("a.txt", attached("{}_{}")),
    ("a.txt", attached("{}/NN/{}")),
    ("a.txt", attached("{}/{}/NN/B-NP")),
    ("a.txt", attached("{}/{}").replace("/B-", "/").replace("/I-", "/")),
    ("a.txt", columns("{w}/{t}")),
    ("a.tsv", table([], lambda text, w, tags, s: [text, " ".join(tags)], delimiter="\t")),
    ("a.txt", table(["Satz", "NE"], lambda text, w, t, s: [text, " ".join(t)], delimiter="\t")),
    ("a.csv", table(["sentence", "word_labels"], lambda text, w, t, s: [text, ",".join(t)])),
    ("a.csv", table(["tokens", "tags"], lambda text, w, t, s: [text, " ".join(t)], delimiter=";")),
    ("a.csv", table(["id", "words", "ner"], lambda _, w, t, s: [1, json.dumps(w), json.dumps(t)])),
    ("a.csv", table(["tokens", "tags"], lambda _, *p: [str(x).replace(",", "") for x in p[:2]])),
    ("a.csv", table(["text", "labels"], lambda text, w, tags, s: [text, tags])),
    ("a.csv", table(["text", "tokens", "tags"], lambda text, w, tags, s: [text, w, tags])),
    ("a.csv", table(["text", "gold"], lambda text, w, t, spans: [text, spans])),
    ("a.csv", table(["Sentence", "annotation"], lambda text, w, t, s: [text, {"entities": s}])),
    ("a.jsonl", lines({"text": text, "tags": " ".join(tags)} for text, _, tags in ROWS)),
    ("a.jsonl", lines({"words": words, "gold": tags} for _, words, tags in ROWS)),
    ("a.jsonl", lines(list(zip(words, tags, strict=True)) for _, words, tags in ROWS)),
    ("a.json", json.dumps([[words, tags] for _, words, tags in ROWS])),
    ("a.json", json.dumps([list(zip(w, t, strict=True)) for _, w, t in ROWS], indent=1)),
    ("a.json", json.dumps({"version": 1, "data": NATIVE})),
    ("a.json", json.dumps(dict(zip("abc", NATIVE, strict=True)), indent=1)),
    ("a.txt", "```json\n" + json.dumps(NATIVE, indent=1) + "\n```\n"),
    ("a.jsonl", lines(records(lambda *s: s[:3], "gold"))),
    ("a.jsonl", lines(records(lambda a, b, label, quote: [quote, label, a, b], "ner", "sentence"))),
    ("a.jsonl", lines(records(lambda a, b, label, quote: [a, b, label, quote]))),
    ("a.jsonl", lines(records(lambda a, b, label, _: [label, a, b], "label"))),
    ("a.jsonl", lines(records(lambda a, b, label, _: {"tag": label, "offsets": [[a, b]]}))),
    ("a.jsonl", lines(records(lambda a, b, t, _: {"category": t, "offset": a, "length": b - a}))),
    (
        "a.jsonl",
        lines(
            records(
                lambda a, b, t, _: {"Type": t, "BeginOffset": a, "EndOffset": b}, "Entities", "Text"
            )
        ),
    ),
    (
        "a.jsonl",
        lines(records(lambda a, b, t, q: {"entity_group": t, "start": a, "end": b, "word": q})),
    ),
    ("a.jsonl", lines(records(lambda a, b, t, _: {"type": t, "start": a, "end": b - 1}, "spans"))),
    (
        "a.jsonl",
        lines(records(lambda a, b, t, _: {"start": a, "end": b, "label": t}, "spans", "content")),
    ),
    ("a.jsonl", lines(records(lambda a, b, t, _: [a, b, t], "label", "data"))),
    ("a.jsonl", lines(records(lambda a, b, label, quote: {"text": quote, "label": label}))),
    ("a.jsonl", lines(records(lambda a, b, t, _: [a, b, t], "entities", "tokens", BY_TOKEN))),
    ("a.jsonl", lines(records(lambda a, b, t, _: [a, b - 1, t], "spans", "tokens", BY_TOKEN))),
    (
        "a.jsonl",
        lines(
            records(
                lambda a, b, t, _: {"start": a, "end": b, "label": t},
                "entities",
                "tokens",
                BY_TOKEN,
            )
        ),
    ),
    ("a.py", f"import spacy\nLABELS = ['PER']\n# Examples\nDATA = {PAIRS}\nprint(DATA)\n"),
    ("a.txt", "".join(f"{pair},\n" for pair in PAIRS)),
    ("a.json", str(PAIRS)),
    ("a.jsonl", "".join(f"{record}\n" for record in NATIVE)),
    ("a.txt", inline("<LABEL>NAME</LABEL>")),
    ("a.txt", inline('<entity type="LABEL">NAME</entity>')),
    ("a.txt", inline('<b_enamex type="LABEL">NAME<e_enamex>')),
    (
        "a.sgm",
        inline("<NE TYPE=LABEL>NAME</NE>", "<DOC>\n<DOCNO> 1 </DOCNO>\n<s> {} </s>\n</DOC>\n"),
    ),
    (
        "a.xml",
        '<?xml version="1.0"?>\n<text>\n'
        + inline('<rs type="LABEL">NAME</rs>', "<p>{}</p>\n")
        + "</text>",
    ),
    ("a.txt", inline("<START:LABEL> NAME <END>")),
    ("a.txt", inline("[NAME](LABEL)")),
    ("a.txt", inline("[LABEL NAME]")),
    (
        "a.yml",
        "nlu:\n- intent: a\n  examples: |\n"
        + inline('[NAME]{"entity": "LABEL"}', "    - {}\n")
        + "- synonym: b\n  examples: |\n    - c\n",
    ),
]


@pytest.mark.parametrize(("name", "content"), FORMS, ids=range(len(FORMS)))
def test_the_same_annotations_in_another_form(file, name, content):
    for line_end in ("\n", "\r\n", "\r"):
        documents = laminer.read(file("\ufeff" + line_end.join(content.splitlines()), name))
        assert (found(documents), [document.text for document in documents]) == (FOUND, TEXTS)
        assert all(document.annotated for document in documents)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Mara/B-PER Voss/I-PER flew to Oslo/B-LOC today\n", "seems to hold tags"),
        ("a.txt", "T1\tPER 0 9\tMara Voss\nT2\tLOC 18 22\tOslo\n", "brat annotations"),
        ("a.yaml", "- text: Mara won\n  entities:\n" + "  - start: 0\n    end: 4\n" * 2, "offsets"),
        ("a.jsonl", '{"text": "Oslo", "annotations": {"a": {"b": [{"begin": 0}]}}}', "a shape"),
        ("a.jsonl", '{"text": "Oslo", "spans": [{"start": 0, "end": 4}]}', "a shape"),
        ("a.jsonl", '{"text": "Oslo", "a": [[0, 4, "X"]], "b": [[0, 4, "Y"]]}', "--layer"),
        ("a.jsonl", '{"text": "Oslo", "ner": {"LOC": ["Oslo", "Lima"]}}', "'Lima' has no offsets"),
        ("a.jsonl", '{"tokens": ["a"], "ner": [[0, 7, "X"]]}', "outside the 1 tokens"),
        ("a.json", json.dumps({"train": NATIVE, "test": NATIVE}), r"\(train, test\)"),
        ("a.py", f"TRAIN = {PAIRS}\nTEST = {PAIRS}\n", r"\(TRAIN, TEST\)"),
        ("a.txt", "<PER>Mara</PER> won.\n<LOC>Oslo lost.\n", "line 2: .* not closed"),
        ("a.conll", "a (X*\nb *\nc (Y)\n", "line 1: .*no partner"),
        ("a.csv", "tokens,tags\n['a' 'b' 'c,O O B-X\n", "not a whole list"),
        ("a.csv", "text,tags\na b c d,O O B-X\n", "4 tokens and 3 tags"),
        ("a.xml", '<doc>\n<entity start="0" end="4" type="LOC"/></doc>', "no text"),
    ],
)
def test_annotations_that_cannot_be_read_are_never_passed_over(file, name, content, message):
    with pytest.raises(LaminerError, match=message):
        laminer.read(file(content, name))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "See [the guide](guide) and [the licence](LICENSE).\n"),
        ("a.md", '```json\n{"text": "a"}\n```\n'),
        ("a.html", "<html><p>A <b>bold</b> and <my-tag>odd</my-tag> page.</p></html>"),
        ("a.xml", "<note>\n<to>Mara</to>\n<body>Call me.</body>\n</note>\n"),
        ("a.txt", "Mail <mara@example.com> about <unk> if a < b and c > d.\n"),
        ("a.txt", "The/DT cat/NN sat/VBD down/RP\n"),
        ("a.txt", "Plan A\nPlan B\nPlan C\nPlan D\nPlan E\n"),
        ("a.txt", "Plan B\n" * 5),
        ("a.py", 'KEYS = ("entities", "spans")\n'),
        ("a.txt", "A B-52 flew over I-95. [Laughter] He said [sic] so [PER] left.\n"),
        ("a.py", "SIZES = [('a', 1), ('b', 2)]\n"),
    ],
)
def test_text_that_only_resembles_annotations_is_read_as_it_is(file, name, content):
    assert [(d.text, d.annotated) for d in laminer.read(file(content, name))] == [(content, False)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.conll", "A B-X|B-Y\nB I-Y\nc O\n", [["A B", "Y"], ["A", "X"]]),
        ("a.conll", "A (Y(X*)\nB *)\nc *\n", [["A B", "Y"], ["A", "X"]]),
        ("a.txt", "<ORG>FC <LOC>A&amp;B</LOC></ORG> won", [["FC A&B", "ORG"], ["A&B", "LOC"]]),
        ("a.txt", "Take <drug>aspirin</drug> now.", [["aspirin", "drug"]]),
        ("a.conll", "A (NP* (X*\nB *) *)\nc (VP*) *\n", [["A B", "X"]]),
        ("a.tsv", "sentence\ttags\nMara won\tB-PER O\n", [["Mara", "PER"]]),
        (
            "a.json",
            '{"text": "Oslo", "hits": [{"begin": 0, "end": 4, "value": "LOC"}]}',
            [["Oslo", "LOC"]],
        ),
        (
            "a.json",
            '{"content": "a", "annotation": null}\n'
            '{"content": "I", "annotation": [{"label": "X", "points": [{"start": 0, "end": 0}]}]}',
            [["I", "X"]],
        ),
        ("a.conll", "C# B-C#\nis O\n", [["C#", "C#"]]),
        ("a.csv", 'word,tag\n",O\nOslo,B-LOC\n",O\n', [["Oslo", "LOC"]]),
        ("a.tsv", 'text\ttags\n"Hi" said Mara\tO O B-PER\n', [["Mara", "PER"]]),
        ("a.csv", "text,start,end,label\nA b C,0,1,X\nA b C,4,5,Y\n", [["A", "X"], ["C", "Y"]]),
        (
            "a.jsonl",
            '{"text": "住在北京", "labels": ["O", "O", "B-LOC", "I-LOC"]}',
            [["北京", "LOC"]],
        ),
        (
            "a.conllu",
            "1\tHer"
            + "\t_" * 7
            + "\tEntity=(1-place(2-person)\n2\tbay"
            + "\t_" * 7
            + "\tEntity=1)\n",
            [["Her bay", "place"], ["Her", "person"]],
        ),
        (
            "a.xml",
            '<d><TEXT><![CDATA[To Oslo]]></TEXT><TAGS><LOC start="3" end="7"/></TAGS></d>',
            [["Oslo", "LOC"]],
        ),
        (
            "a.xml",
            '<d><s text="To Oslo"><entity charOffset="3-6" type="X" text="Oslo"/></s></d>',
            [["Oslo", "X"]],
        ),
    ],
)
def test_nesting_and_odd_cells(file, name, content, expected):
    assert found(laminer.read(file(content, name))) == expected
