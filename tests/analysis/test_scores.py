import random
import re

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report
from toy import marked

import laminer
from laminer import Document, Entity, LaminerError, Score


@pytest.fixture
def tagged(file):
    def read(sentences, scheme=None):
        content = "\n".join("".join(f"w {tag}\n" for tag in tags) for tags in sentences)
        return laminer.read(file(content), scheme=scheme)

    return read


def test_illegal_tags_in_both_modes(tagged):
    gold = tagged([["B-PER", "I-PER", "O", "B-LOC"]])
    predicted = tagged([["I-PER", "I-PER", "O", "B-LOC"]])
    lenient, strict = (laminer.evaluate(gold, predicted, strict=s) for s in (False, True))
    assert (lenient.f1, lenient.mode, lenient.predicted_repairs) == (1, "conlleval", 1)
    assert (strict.f1, strict.mode, strict.gold_repairs) == (pytest.approx(2 / 3), "strict", 0)


@pytest.mark.parametrize(
    ("prefixes", "scheme", "strict"),
    [
        ("BI", "IOB2", False),
        ("BI", "IOB2", True),
        ("BIES", "IOBES", False),
        ("BIES", "IOBES", True),
        ("BILU", "BILOU", True),
    ],
)
def test_equal_to_seqeval_on_random_tags(tagged, prefixes, scheme, strict):
    generator = random.Random(0)
    tags = ["O", "O", *(f"{prefix}-{label}" for prefix in prefixes for label in "XY")]
    gold = [generator.choices(tags, k=generator.randint(1, 9)) for _ in range(400)]
    predicted = [[generator.choice([t, t, generator.choice(tags)]) for t in row] for row in gold]
    options = {"mode": "strict", "scheme": getattr(seqeval_schemes, scheme)} if strict else {}
    expected = classification_report(gold, predicted, output_dict=True, **options)
    report = laminer.evaluate(tagged(gold, scheme), tagged(predicted, scheme), strict=strict)
    for name, score in {**report.by_label, "micro avg": report}.items():
        ours = [score.precision, score.recall, score.f1, score.gold]
        assert ours == pytest.approx(list(expected[name].values()))


def test_equal_to_conlleval_on_its_published_sample(data, tagged):
    folder = data / "formats/conlleval"
    blocks = (folder / "output.txt").read_text().strip().split("\n\n")
    gold, predicted = (
        tagged([[line.split()[column] for line in block.splitlines()] for block in blocks])
        for column in (-2, -1)
    )
    report = laminer.evaluate(gold, predicted)
    assert (report.gold, report.predicted, report.correct) == (459, 539, 371)
    published = re.findall(r"(\w+): precision.*FB1: +([\d.]+)", (folder / "result.txt").read_text())
    assert {label: f"{100 * s.f1:.2f}" for label, s in report.by_label.items()} == dict(published)


def test_token_level(tagged):
    gold = tagged([["B-PER", "I-PER", "I-PER", "O", "B-LOC"]])
    predicted = tagged([["B-PER", "I-PER", "O", "B-LOC", "I-LOC"]])
    report = laminer.evaluate(gold, predicted, token_level=True)
    assert report.by_label == {"LOC": Score(0, 2, 1), "PER": Score(2, 2, 3)}
    assert laminer.evaluate(gold, predicted).f1 == 0


def test_the_order_of_nested_spans_does_not_matter():
    entities = (Entity(0, 14, "ORG"), Entity(8, 14, "LOC"))
    gold, predicted = (Document("Bank of Norway", e) for e in (entities, entities[::-1]))
    assert laminer.evaluate([gold], [predicted]).f1 == 1


def test_edge_spaces_are_trimmed_but_unreachable_spans_count_in_recall():
    report = laminer.evaluate(
        [marked("Visit[ Oslo|L] pro[Oslo|L]")], [marked("Visit [Oslo|L] proOslo")]
    )
    assert (report.precision, report.recall) == (1, 0.5)


def test_predictions_in_columns_are_matched_by_their_tokens(file):
    gold = laminer.read(file("# text = (Oslo)\n( O\nOslo B-LOC\n) O\n"))
    assert laminer.evaluate(gold, laminer.read(file("( O\nOslo B-LOC\n) O\n"))).f1 == 1


def test_only_what_was_annotated_is_scored():
    predicted = marked("[Mara|PER] took [aspirin|DRUG]")
    gold = Document(predicted.text, predicted.entities[1:], labels=frozenset({"DRUG"}))
    report = laminer.evaluate([gold, Document(gold.text, annotated=False)], [predicted] * 2)
    assert report.by_label == {"DRUG": Score(1, 1, 1)}


@pytest.mark.parametrize(
    ("texts", "message"),
    [([], "predictions end"), (["Oslo", "x"], "gold documents end"), (["Osaka"], "character 2")],
)
def test_other_texts_are_refused(texts, message):
    with pytest.raises(LaminerError, match=message):
        laminer.evaluate([Document("Oslo")], map(Document, texts))


def test_pairs_are_scored_like_documents():
    gold = [("Oslo won.", {"entities": [(0, 4, "LOC")]})] * 10
    nothing = [("Oslo won.", {"entities": []})] * 10
    assert laminer.evaluate(gold, gold).f1 == 1
    assert laminer.compare(gold, nothing, gold).difference == 1


@pytest.mark.parametrize("wrong", [object(), None, "gold.conll", ["Oslo won."], [3]])
def test_what_holds_no_annotations_is_not_scored(wrong):
    gold = [Document("Oslo won.")]
    with pytest.raises(LaminerError, match=r"Documents|annotated documents"):
        laminer.evaluate(gold, wrong)
    with pytest.raises(LaminerError, match=r"Documents|annotated documents"):
        laminer.compare(wrong, gold, gold)
