"""What every preset and variant must do."""

from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import toy
from toy import marked, spans
from trainers import finish, start

import laminer
from laminer import Document
from laminer.training.export.model_files import export_model

VARIANTS = [
    ("fast", {}),
    ("fast", {"pairwise_crf": True, "lexicon": True}),
    ("fast", {"encoder": "bert", "fine_tune_encoder": True}),
    ("accurate", {"encoder": "roberta"}),
    ("amff", {}),
    *(("amff", {"components": [name]}) for name in ("CG", "CL", "WG", "WL")),
    ("amff", {"components": ["CG", "CL", "WG", "WL", "affixes"], "encoder": "bert"}),
    ("amff", {"use_word_lstm": True, "scale_word_attention": True, "lexicon": True}),
    ("amff", {"use_attention": False, "optimizer": "sgd", "learning_rate": 0.5}),
    ("taglm", {"encoder": "elmo", "lexicon": True}),
    ("multi-context", {"encoder": "roberta"}),
    ("multi-context", {"encoder": "elmo", "fine_tune_encoder": True, "pairwise_crf": True}),
    (
        "multi-context",
        {"document_fusion": "add", "document_attention": "self", "word_fusion": "input"},
    ),
    ("multi-context", {"document_fusion": "initialize", "word_fusion": "bottom"}),
    ("multi-context", {"document_fusion": "concatenate", "document_attention": "neural"}),
    ("multi-context", {"use_document_context": False}),
    ("multi-context", {"use_word_context": False}),
    ("bilstm-crf", {"optimizer": "sgd", "learning_rate": 0.3}),
    ("bilstm-cnn", {"lexicon": True}),
    ("neural-ner", {}),
    ("contextual-strings", {"encoder": "flair"}),
    ("transformer", {"encoder": "roberta"}),
    ("collabonet", {"optimizer": "adagrad", "learning_rate": 0.3}),
]
EXPLAINED = {
    "fast": {"mentions"},
    "accurate": {"mentions"},
    "amff": {"character_attention", "word_attention"},
    "multi-context": {"word_pooling", "sentence_attention"},
}
PARTS = {"components", "use_attention", "use_document_context", "use_word_lstm"}
DOCUMENTS = [
    marked("[Mara Voss|PER] flew to [Oslo|LOC]. Then [Karl|PER] won."),
    marked("We met [Karl|PER] in [New York|LOC]. It was new. [Oslo|LOC] won."),
    marked("[New York|LOC] won. Call [Mara Voss|PER]"),
]
# One token, a sentence that is longer than every window, and many short sentences.
TEXTS = [*(document.text for document in DOCUMENTS), "Oslo", "Karl met " * 150, "Oslo won. " * 300]


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    words = sorted({word for d in DOCUMENTS for word in d.text.lower().replace(".", "").split()})
    rows = np.random.default_rng(0).normal(size=(len(words), 12))
    path = tmp_path_factory.mktemp("vectors") / "v.txt"
    path.write_text(
        "".join(f"{w} {' '.join(map(str, r))}\n" for w, r in zip(words, rows, strict=True))
    )
    return str(path)


def by_label(documents):
    """Two corpora, each of which marks one label."""
    return [
        Document(
            d.text, tuple(e for e in d.entities if e.label == label), labels=frozenset([label])
        )
        for label in ("PER", "LOC")
        for d in documents
    ]


def assert_same_results(first, second, tolerance):
    for one, other in zip(first, second, strict=True):
        assert spans(one) == spans(other)
        scores = [entity.score for entity in other.entities]
        assert [entity.score for entity in one.entities] == pytest.approx(scores, abs=tolerance)


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "changes"), VARIANTS, ids=str)
def test_contract(preset, changes, vectors, encoders, file, tmp_path):
    changes = changes | {
        "vectors": vectors,
        "epochs": 16,
        "mixed_precision": False,
        "int8_encoder": False,
    }
    if "encoder" in changes:
        changes["encoder"] = encoders[changes["encoder"]]
    if "lexicon" in changes:
        changes["lexicon"] = [str(file("New York\tcity\nKarl\tname\n", "phrases.tsv"))]
    documents = by_label(DOCUMENTS) * 8 if preset == "collabonet" else DOCUMENTS * 8
    trainer = start(documents, preset=preset, **changes)

    # Every parameter gets a gradient.
    trainer.network.train()
    trainer._loss(trainer.corpus.examples).backward()
    parameters = [(name, p) for name, p in trainer.network.named_parameters() if p.requires_grad]
    assert [name for name, p in parameters if p.grad is None or not p.grad.any()] == []
    trainer.network.zero_grad()

    # It learns a tiny corpus.
    trained = finish(trainer)
    assert laminer.evaluate(DOCUMENTS, trained.tag_many(DOCUMENTS)).f1 == 1
    alone = [trained.tag(text) for text in TEXTS]
    assert_same_results(trained.tag_many(TEXTS), alone, 1e-4)

    # The export changes nothing, beyond the 16 bits in which a frozen encoder's outputs are cached.
    for name, content in export_model(trainer, preset).contents().items():
        (tmp_path / name).write_bytes(content)
        assert str(Path(laminer.__file__).parent).encode() not in content
    exported = laminer.load(tmp_path, threads=2)
    assert_same_results(exported.tag_many(TEXTS), alone, 5e-3 if trainer.collator.frozen else 1e-4)
    assert_same_results(exported.tag_many(TEXTS[::-1]), map(exported.tag, TEXTS[::-1]), 1e-4)

    # Whatever a preset weighs, it can show.
    if preset in EXPLAINED and not set(changes) & PARTS:
        explanation = exported.explain(TEXTS[1] + " Call Karl.")
        assert {kind for evidence in explanation.evidence for kind in evidence} == EXPLAINED[preset]
        for sources in (s for evidence in explanation.evidence for s in evidence.values()):
            assert 0 <= sum(source.weight for source in sources) <= 1.001
        assert list(explanation.fusion_weights) == ["CG", "CL", "WG", "WL"] * (preset == "amff")

    # The stored weights rebuild the network.
    fresh = start(documents, preset=preset, **changes | {"seed": 1})
    fresh.best.load_state_dict(safetensors.torch.load_file(tmp_path / "weights.safetensors"))
    assert_same_results(fresh.tagger(fresh.best).tag_many(TEXTS), alone, 1e-4)


def test_the_presets_of_the_papers_find_a_name_across_the_cuts_of_a_long_sentence():
    tagger = finish(start(toy.corpus(150), preset="amff", epochs=8))
    for before in range(55, 70):
        text = "so on " * (before // 2) + "and " * (before % 2) + "Mara Voss " + "and so on " * 40
        assert [entity.text for entity in tagger.tag(text).entities] == ["Mara Voss"]
