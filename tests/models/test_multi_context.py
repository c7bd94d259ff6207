"""The second paper's equations against a direct computation, a sentence at a time."""

import pytest
import torch
from torch.testing import assert_close
from toy import marked
from trainers import finish, start

import laminer
from laminer import LaminerError
from laminer.settings.presets import MultiContextSettings
from laminer.training.loop.optimizer import share_of_peak

DOCUMENTS = [marked("[Oslo|LOC] won 12\n\nSo\n\nand so on and on"), marked("a\n\nb\n\nc\n\nd e")]
LENGTHS = [3, 1, 5]


def pooled(layer, h):  # (5)
    return (layer.hidden(h).tanh() @ layer.score.weight[0]).softmax(0) @ h


def document_vectors(context, settings, bottoms):
    h = context.gru.rnn(torch.stack([pooled(context.pooling, states) for states in bottoms]))[0]
    attention = context.attention
    if settings.document_attention == "neural":
        return pooled(attention, h).expand_as(h)
    n_heads = settings.n_heads if settings.document_attention == "multi-head" else 1
    weights = (
        layer.weight.chunk(n_heads) for layer in (attention.query, attention.key, attention.value)
    )
    heads = [
        ((h @ q.T) @ (h @ k.T).T).softmax(1) @ (h @ v.T) for q, k, v in zip(*weights, strict=True)
    ]
    return torch.cat(heads, dim=1) @ attention.output.weight.T  # (6-7)


def direct(network, settings, words, tokens):
    """Scores of the first document, written as the paper has it, with no padding or batching."""

    def word(index):  # (1)
        ids = words["characters"][index]
        first, second = (layer.rnn for layer in network.character_gru.layers)
        c = second(first(network.characters.embedding(ids[ids > 0]))[0])[1].flatten()
        change = network.vector_changes.weight[words["frequent_words"][index]]
        return torch.cat([c, settings.vector_scale * words["vectors"][index] + change])

    def word_scores(x):  # (8-9)
        context = network.word_context
        placed = torch.cat([x, context.positions.weight[: len(x)]], dim=1)
        return context.scores(context.hidden(placed).tanh())[:, 0]

    def joined(place, states, x):  # Table 5
        if settings.use_word_context and settings.word_fusion == place:
            return torch.cat([states, word_scores(x).softmax(1)], dim=1)
        return states

    fusion = settings.use_document_context and settings.document_fusion
    xs = torch.stack([word(i) for i in tokens["word_ids"][: sum(LENGTHS)]]).split(LENGTHS)
    bos = [network.sentence_start[None]] if fusion == "replace" else []
    bottoms = [
        network.bottom.rnn(torch.cat([*bos, joined("input", x, x)]))[0][len(bos) :] for x in xs
    ]
    ds = document_vectors(network.document_context, settings, bottoms) if fusion else [None] * 3
    lms = network.mix(tokens["encoded"])[: sum(LENGTHS)].split(LENGTHS)
    scores = []
    for x, h, d, lm in zip(xs, bottoms, ds, lms, strict=True):  # (2) and Table 4
        inputs = joined("bottom", torch.cat([h + d if fusion == "add" else h, lm], dim=1), x)
        if fusion == "concatenate":
            inputs = torch.cat([inputs, d.expand(len(x), -1)], dim=1)
        if fusion == "replace":
            inputs = torch.cat(
                [torch.cat([d, torch.zeros(inputs.shape[1] - len(d))])[None], inputs]
            )
        top = network.top.rnn(inputs, d.view(2, -1) if fusion == "initialize" else None)[0]
        scores.append(network.scores(joined("crf", top[len(bos) :], x)))
    return torch.cat(scores), settings.use_word_context and torch.cat([word_scores(x) for x in xs])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        *({"document_fusion": fusion} for fusion in ("add", "concatenate", "initialize")),
        *({"document_attention": attention} for attention in ("self", "neural")),
        *({"word_fusion": fusion} for fusion in ("input", "bottom")),
        {"use_document_context": False},
        {"use_word_context": False},
        {"use_document_context": False, "use_word_context": False},
    ],
    ids=str,
)
def test_equations_1_to_9(changes, encoders, file):
    vectors = str(file("oslo 1 0\nwon 0 1\n0 2 1\n", "v.txt"))
    trainer = start(
        DOCUMENTS, preset="multi-context", encoder=encoders["bert"], vectors=vectors, **changes
    )
    network = trainer.network.eval().requires_grad_(False)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    passages = [example.passage for example in trainer.corpus.examples]
    words, tokens, _ = trainer.collator.collate(network, passages, network.window_settings)
    assert words["vectors"][:3].any(dim=1).all()  # as in SENNA: lower case, and 0 for a number
    scores, auxiliary = network(words, tokens)
    expected, expected_word_scores = direct(network, trainer.settings, words, tokens)
    assert_close(scores[: sum(LENGTHS)], expected)
    if trainer.settings.use_word_context:
        assert_close(auxiliary[0][1][: sum(LENGTHS), 0], expected_word_scores)


def test_eq_10_and_11_the_word_loss_is_weighted_by_lambda():
    without, trainer = (
        start(DOCUMENTS, preset="multi-context", word_loss_weight=w, dropout=0.0)
        for w in (0.0, 0.1)
    )
    example, tags = trainer.corpus.examples[0], trainer.corpus.tags
    inputs = trainer.collator.collate(
        trainer.network, [example.passage], trainer.network.window_settings
    )
    gold = torch.from_numpy(tags.encode(example.layers[0], len(example)))
    word_loss = torch.nn.functional.cross_entropy(
        trainer.network(*inputs)[1][0][1][:, 0], gold, reduction="sum"
    )
    assert_close(trainer._loss([example]), without._loss([example]) + 0.1 * word_loss)


def test_the_papers_schedule():
    rates = [share_of_peak(MultiContextSettings(), (epoch + 0.5) / 30, []) for epoch in range(30)]
    assert rates == [1] * 20 + [0.1] * 5 + [0.01] * 5


def test_only_another_sentence_can_decide_a_names_type():
    documents = [marked("He scored\n\n[Little|PER] won"), marked("Shares rose\n\n[Little|ORG] won")]

    def f1(preset):
        tagger = finish(start(documents, preset=preset, epochs=80, dropout=0.0, vectors="english"))
        return laminer.evaluate(documents, tagger.tag_many(documents)).f1

    assert (f1("multi-context"), f1("taglm")) == (1, 0.5)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sentence_total_width": 20}, r"sentence_total_width \(20\) to equal bottom_total_width"),
        ({"document_fusion": "initialize", "top_total_width": 8}, r"equal top_total_width \(8\)"),
        ({"character_total_width": 7}, "multiple of 2"),
        ({"document_fusion": "sum"}, "'replace'"),
        ({"fine_tune_encoder": True}, "need an --encoder"),
    ],
)
def test_a_variant_that_cannot_be_built(changes, cause):
    with pytest.raises(LaminerError, match=cause):
        start(DOCUMENTS, preset="multi-context", **changes)
