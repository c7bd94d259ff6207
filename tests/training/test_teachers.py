"""Teachers that are no Laminer model: spaCy, Hugging Face and stored predictions."""

import json
import shutil
from dataclasses import replace

import pytest
import toy
from toy import marked, spans

import laminer
from laminer import Document, LaminerError
from laminer.formats.options import ReadOptions
from laminer.training.recipes.teachers import open_teacher
from laminer.training.recipes.teachers.predictions import Predictions
from laminer.training.recipes.teachers.relabelled import Relabelled


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LAMINER_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    import spacy

    nlp, folder = spacy.blank("en"), tmp_path_factory.mktemp("spacy")
    rules = {"Mara Voss": "PERSON", "Oslo": "GPE", "Monday": "DATE"}
    nlp.add_pipe("entity_ruler").add_patterns([{"pattern": p, "label": rules[p]} for p in rules])
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="module")
def classifier(encoders, tmp_path_factory):
    """A tiny BERT over letters, whose weights tag a piece "Q" as B-PER and all else as O."""
    import torch
    import transformers

    folder = shutil.copytree(encoders["bert"], tmp_path_factory.mktemp("bert") / "ner")
    config = transformers.AutoConfig.from_pretrained(folder, id2label={0: "O", 1: "B-PER"})
    config.num_hidden_layers = 0
    model = transformers.AutoModelForTokenClassification.from_config(config)
    piece = transformers.AutoTokenizer.from_pretrained(folder).convert_tokens_to_ids("Q")
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_("LayerNorm.weight" in name)
        model.bert.embeddings.word_embeddings.weight[piece, 0] = 1
        model.classifier.weight[1, 0], model.classifier.bias[0] = 1, 1
    model.save_pretrained(folder)
    return folder


def assert_finds(teacher, markup):
    expected = marked(markup)
    labelled, empty = teacher.label([Document(expected.text), Document(" ")], progress=False)
    assert (spans(labelled), spans(empty)) == (spans(expected), [])
    assert labelled.labels == teacher.labels


@pytest.mark.slow
def test_a_spacy_pipeline_teaches_under_its_own_labels_or_others(pipeline):
    teacher = open_teacher(pipeline)
    assert_finds(teacher, "🎉 On [Monday|DATE]\n\nwe met [Mara\nVoss|PERSON] in [Oslo|GPE].")
    renamed = Relabelled(teacher, ReadOptions(rename={"PERSON": "PER"}, drop=["DATE"]))
    assert renamed.labels == {"PER", "GPE"}
    assert_finds(renamed, "On Monday we met [Mara Voss|PER] in [Oslo|GPE].")
    with pytest.raises(LaminerError, match=r"no label 'Person'\. It has DATE, GPE, PERSON"):
        Relabelled(teacher, ReadOptions(rename={"Person": "PER"}))


@pytest.mark.slow
def test_a_transformer_tags_whole_words_far_beyond_its_window(classifier):
    assert_finds(open_teacher(classifier), "Ask [Quentin|PER] about everything. " * 40 + "\ud83c")


@pytest.mark.slow
def test_a_transformer_that_cannot_teach_is_refused(classifier, encoders, tmp_path):
    with pytest.raises(LaminerError, match="not a token-classification model"):
        open_teacher(encoders["bert"])
    copy = shutil.copytree(classifier, tmp_path / "copy")
    for path in copy.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(LaminerError, match="tokenizer"):
        open_teacher(copy)
    (copy / "model.safetensors").write_text("cut off")
    with pytest.raises(LaminerError, match="Cannot load the teacher"):
        open_teacher(copy)


def test_an_llms_names_are_placed_and_its_faulty_answers_left_out(file, caplog):
    answers = [
        ("Oslo won. Go Oslo!", [{"text": "Oslo", "type": "LOC"}]),
        ("Oslo met Bergn.", [{"text": "Oslo", "type": "LOC"}, {"text": "Bergen", "type": "LOC"}]),
        ("We met in Lima.", [{"text": "Lima", "label": "LOC", "start": 7, "end": 11}]),
        ("Nobody won.", []),
        ("Lima lost.", None),
    ]
    lines = [json.dumps({"text": text, "entities": entities}) for text, entities in answers]
    teacher = Predictions(file("\n".join(lines), "llm.jsonl"), ReadOptions())
    assert list(map(spans, teacher.documents)) == [[(0, 4, "LOC"), (13, 17, "LOC")], []]
    assert "2 prediction(s) are malformed" in caplog.text
    assert teacher.covering([Document("Nobody  won.")]) == teacher.documents[1:]
    with pytest.raises(LaminerError, match="line 1: the entity 'Bergen'"):
        Predictions(file(lines[1], "bad.jsonl"), ReadOptions())


@pytest.mark.slow
def test_a_student_learns_from_a_file_of_predictions(tmp_path):
    laminer.write(toy.corpus(300, seed=5), tmp_path / "predicted.jsonl")
    result = toy.run(
        *["distill", tmp_path / "predicted.jsonl", "--rename", "PER=PERSON", "--epochs", 12],
        *["-o", tmp_path / "student", *toy.set_options(toy.TINY)],
    )
    assert result.returncode == 0, result.stderr
    laminer.write(toy.corpus(40, seed=6), tmp_path / "gold.jsonl")
    gold = laminer.read(tmp_path / "gold.jsonl", rename={"PER": "PERSON"})
    assert laminer.evaluate(gold, laminer.load(tmp_path / "student").tag_many(gold)).f1 > 0.85
    assert "a model or rules labelled" in (tmp_path / "student/README.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["english"], {}, "a model needs text"),
        (["english", "raw.txt"], {"layer": "answer"}, "--layer describes a file of predictions"),
        (["llm.jsonl", "raw.txt"], {}, "a file cannot label new text"),
        (["llm.jsonl"], {"revision": "main"}, "no revision"),
        (["raw.txt"], {}, "holds no annotations"),
        (["empty.jsonl"], {}, "no entities in empty.jsonl"),
        (["out/missing.jsonl"], {}, r"missing\.jsonl"),
        (["model.json"], {}, "Give its folder"),
        ([".", "raw.txt"], {}, "predictions is given without texts"),
        (["xx_no_such_sm", "raw.txt"], {}, "python -m spacy download"),
        ([print, "raw.txt"], {}, "must be a name, a path or a list"),
    ],
)
def test_each_wrong_combination_has_its_message(tmp_path, monkeypatch, arguments, options, message):
    monkeypatch.chdir(tmp_path)
    document = marked("[Oslo|LOC] won.")
    laminer.write([document], "llm.jsonl")
    laminer.write([replace(document, entities=())], "empty.jsonl")
    (tmp_path / "raw.txt").write_text("Lima lost.")
    if "model.json" in arguments:
        (tmp_path / "model.json").write_text("{}")
    with pytest.raises(LaminerError, match=message):
        laminer.distill(*arguments, output="student", **options)
