"""Nothing here imports the component: spaCy has to find it by its entry point."""

import pickle
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import laminer
from laminer import Document, Entity, LaminerError

pytestmark = [pytest.mark.xdist_group("spacy"), pytest.mark.slow]
STORED = Path(__file__).parent.parent / "stored"
TEXT = "🎉  Mara Voss flew to Oslo."


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("laminer", config={"threads": 1} | config)
    return nlp


def found(spans):
    return [(span.text, span.label_) for span in spans]


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def test_entities_are_the_librarys_and_tokens_are_spacys(nlp, english):
    texts = [TEXT, "", " \n", "We met Karl\nBerg in Lima."]
    for doc, text in zip(nlp.pipe(iter(texts)), texts, strict=True):
        entities = english.tag(text).entities
        assert [token.text for token in doc] == [token.text for token in nlp.make_doc(text)]
        assert found(doc.ents) == found(nlp(text).ents) == [(e.text, e.label) for e in entities]
        scores = doc.spans["laminer"].attrs["scores"]
        assert scores == pytest.approx([entity.score for entity in entities], abs=1e-4)
    assert found(nlp(TEXT).ents) == [("Mara Voss", "PER"), ("Oslo", "LOC")]
    assert nlp.pipe_labels["laminer"] == list(english.labels)


def test_an_entity_grows_to_whole_tokens(nlp):
    doc = nlp(Doc(nlp.vocab, ["She", "flew", "to", "Oslo."]))
    assert (len(doc), found(doc.ents)) == (4, [("Oslo.", "LOC")])


def test_nested_entities_are_in_the_span_group():
    class Nested:
        def tag(self, text, options):
            return Document(
                text, (Entity(0, 14, "ORG", score=0.9), Entity(8, 14, "LOC", score=0.5))
            )

    nlp = pipeline(spans_key="sc")
    nlp.get_pipe("laminer").tagger = Nested()
    [doc] = DocBin().from_bytes(DocBin(docs=[nlp("Bank of Norway")]).to_bytes()).get_docs(nlp.vocab)
    assert found(doc.ents) == [("Bank of Norway", "ORG")]
    assert found(doc.spans["sc"]) == [("Bank of Norway", "ORG"), ("Norway", "LOC")]
    assert list(doc.spans["sc"].attrs["scores"]) == [0.9, 0.5]


@pytest.mark.parametrize(("overwrite", "first"), [(False, "Voss"), (True, "Mara Voss")])
def test_earlier_entities_win_unless_overwritten(overwrite, first):
    nlp = pipeline(overwrite=overwrite)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "WATER", "pattern": "Voss"}])
    assert [span.text for span in nlp(TEXT).ents] == [first, "Oslo"]


def test_spacy_can_score_it(nlp):
    gold = Example.from_dict(nlp.make_doc(TEXT), {"entities": [(3, 12, "PER")]})
    scores = nlp.evaluate([gold])
    assert (scores["ents_p"], scores["ents_r"]) == (0.5, 1)


def test_a_saved_pipeline_brings_its_model(tmp_path):
    stored = laminer.read(STORED / "format-1.jsonl")
    texts = [document.text for document in stored]
    nlp = pipeline(model=str(shutil.copytree(STORED / "format-1", tmp_path / "model")))
    expected = [found(doc.ents) for doc in nlp.pipe(texts)]
    assert any(expected)
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "model")
    loaded = spacy.load(tmp_path / "saved")
    loaded.to_disk(tmp_path / "saved")
    again = spacy.load((tmp_path / "saved").rename(tmp_path / "moved"))
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(again.to_bytes())
    for copy in (loaded, again, from_bytes, pickle.loads(pickle.dumps(loaded))):
        assert [found(doc.ents) for doc in copy.pipe(texts)] == expected


def test_several_processes_after_the_model_is_loaded():
    nlp = pipeline(threads=2)
    expected = found(nlp(TEXT).ents)
    docs = nlp.pipe([TEXT] * 12, n_process=2, batch_size=2)
    assert [found(doc.ents) for doc in docs] == [expected] * 12


def test_stored_bytes_cannot_name_outside_files(tmp_path):
    component = pipeline(model=str(STORED / "format-1")).get_pipe("laminer")
    files = srsly.msgpack_loads(component.to_bytes()) | {"../x": b""}
    component.from_bytes(srsly.msgpack_dumps(files)).to_disk(tmp_path / "saved")
    assert [path.name for path in tmp_path.iterdir()] == ["saved"]


def test_options_are_taken_whole_and_saved(tmp_path):
    nlp = pipeline(options={"labels": ["LOC", "ACT"], "phrases": {"flew to": "ACT"}})
    assert found(nlp(TEXT).ents) == [("flew to", "ACT"), ("Oslo", "LOC")]
    assert nlp.pipe_labels["laminer"] == ["ACT", "LOC"]
    nlp.to_disk(tmp_path / "first")
    assert found(spacy.load(tmp_path / "first")(TEXT).ents) == found(nlp(TEXT).ents)

    # spaCy's config file could not hold such a key.
    nlp.get_pipe("laminer").options = laminer.TagOptions(labels="X", phrases={"[a] = ${b}": "X"})
    nlp.to_disk(tmp_path / "second")
    assert found(spacy.load(tmp_path / "second")("So [a] = ${b}").ents) == [("[a] = ${b}", "X")]
    with pytest.raises(LaminerError, match="no option 'label'"):
        pipeline(options={"label": "PER"})


def test_the_span_group_follows_a_later_component_that_merges_tokens():
    nlp, text = pipeline(), "Mara Voss and Ines Berg flew to New York"
    expected = found(nlp(text).ents)
    nlp.add_pipe("merge_entities")
    [stored] = DocBin(docs=[nlp(text)]).get_docs(nlp.vocab)
    for doc in (nlp(text), nlp(text).copy(), stored, *nlp.pipe([text], n_process=2)):
        group = doc.spans["laminer"]
        assert (len(doc), len(group.attrs["scores"])) == (6, 3)
        assert found(group) == found(doc.ents) == expected


def test_the_span_group_can_be_turned_off():
    doc = pipeline(spans_key=None)(TEXT)
    assert (len(doc.ents), len(doc.spans)) == (2, 0)


def test_before_spacys_own_ner_it_gives_the_names_and_leaves_it_the_dates():
    spacy.util.fix_random_seed(0)
    nlp, text = spacy.blank("en"), "Mara Voss flew on Monday"
    nlp.add_pipe("ner")
    gold = {"entities": [(0, 9, "PERSON"), (18, 24, "DATE")]}
    examples = [Example.from_dict(nlp.make_doc(text), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert found(nlp(text).ents) == [("Mara Voss", "PERSON"), ("Monday", "DATE")]
    nlp.add_pipe("laminer", before="ner")
    assert found(nlp(text).ents) == [("Mara Voss", "PER"), ("Monday", "DATE")]


def test_a_wrong_model_is_named():
    with pytest.raises(LaminerError, match="no such folder"):
        pipeline(model="./nothing")(TEXT)
