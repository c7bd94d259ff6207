"""AMFF's equations, each against a direct computation on one sentence of a batch."""

import itertools

import pytest
import torch
from torch.testing import assert_close
from toy import marked
from trainers import start

from laminer import LaminerError
from laminer.layers.rows import Rows
from laminer.models.amff_components import Component, Sentences, Words
from laminer.settings import resolve_settings

# The sentence under test is the shorter one, so padding would show.
DOCUMENT = marked("[Oslo|LOC] won big\n\nand so on and on and [Oslo|LOC]")
N = 3


@pytest.fixture
def run(file):
    vectors = file("Oslo 1 0 2 1\nwon 0 1 1 3\nbig 2 1 0 0\nand 1 3 1 0\n", "v.txt")

    def run(**changes):
        plain = {"batch_sentences": 0, "use_shape": False, "vector_scale": 0.35} | changes
        trainer = start([DOCUMENT], preset="amff", vectors=str(vectors), **plain)
        network = trainer.network.eval().requires_grad_(False)
        passage = trainer.corpus.examples[0].passage
        words, tokens, _ = trainer.collator.collate(network, [passage], network.window_settings)
        seen = {}
        for name, module in network.named_modules():
            module.register_forward_hook(lambda _, x, y, name=name: seen.update({name: (x, y)}))
        network(words, tokens)
        return network, words, seen

    return run


def test_eq_3_to_6_global_characters(run):
    network, words, seen = run()
    part = network.components[0]
    h = []
    for ids in words["characters"][:N]:
        _, (final, _) = part.lstm.layers[0].rnn(network.characters.embedding(ids[ids > 0]))
        h.append(final.flatten())
    w1, w2, mu, wc = (layer.weight for layer in part.attention.children())
    for t in range(N):
        alpha = torch.cat([mu @ (w1 @ h[s] + w2 @ h[t]).tanh() for s in range(N)]).softmax(0)
        context = sum(alpha[s] * h[s] for s in range(N))
        assert_close(seen["components.0"][1][t], (wc @ torch.cat([context, h[t]])).tanh())


def test_eq_7_and_8_local_characters(run):
    network, words, seen = run()
    ids = words["characters"][0]
    x = torch.nn.functional.pad(network.characters.embedding(ids[ids > 0]), (0, 0, 1, 1))
    filters = network.components[1].cnn.convolution
    responses = torch.stack([filters(x[i : i + 3].flatten()) for i in range(len(x) - 2)])
    assert_close(seen["components.1"][1][0], responses.amax(0))


@pytest.mark.parametrize(("changes", "scale"), [({}, 1), ({"scale_word_attention": True}, 0.5)])
def test_eq_9_to_11_global_and_local_words(run, changes, scale):
    network, words, seen = run(**changes)
    x = 0.35 * words["vectors"][:N]
    attended = (scale * x @ x.T).softmax(1) @ x
    assert_close(seen["components.2"][1][:N], attended)
    a, b, c = network.components[3].feed_forward(attended)
    assert_close(seen["components.3"][1][:N], torch.stack([a.maximum(b), b.maximum(c), c]))


def test_eq_12_fusion_then_the_bilstm(run):
    network, _, seen = run()
    weights = torch.tensor([2.0, -1, 0.5, 3])
    network.fusion_weights.copy_(weights)
    network(*seen[""][0])
    fused = torch.cat([weights[i] * seen[f"components.{i}"][1][:N] for i in range(4)], dim=1)
    assert_close(seen[""][1][0][:N], network.scores(network.sentence_lstm.rnn(fused)[0]))


@pytest.mark.parametrize(
    ("changes", "weights"),
    [
        ({}, [0.1, 0.5, 1.5, 0.1]),
        ({"equal_fusion_weights": True}, [1, 1, 1, 1]),
        ({"components": ["CG"]}, [1]),
        ({"components": ["WL", "CL"]}, [0.2, 1]),
        ({"components": ["CG", "affixes"]}, [0.1, 1]),
    ],
)
def test_initial_fusion_weights(run, changes, weights):
    assert run(**changes)[0].fusion_weights.tolist() == pytest.approx(weights)


def test_training_without_dropout_reads_characters_as_tagging_does(run):
    network, _, seen = run(components=["CL"], dropout=0.0, output_dropout=0.0)
    inputs, (scores, _) = seen[""]
    assert_close(network.train()(*inputs)[0], scores, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("given", "decay"),
    [({}, 0.4), ({"optimizer": "sgd"}, 0), ({"optimizer": "adam", "weight_decay": 1e-5}, 1e-5)],
)
def test_only_adamw_has_weight_decay_by_default(given, decay):
    assert resolve_settings("amff", None, given)[1].weight_decay == decay


def test_without_attention(run):
    _, words, seen = run(use_attention=False)
    assert_close(seen["components.0"][1][:N], seen["components.0.lstm"][1][:N])
    assert_close(seen["components.2"][1][:N], 0.35 * words["vectors"][:N])


def test_amff_star_attends_over_a_bilstm(run):
    network, words, seen = run(use_word_lstm=True)
    h = network.word_attention.lstm.rnn(0.35 * words["vectors"][:N])[0]
    assert_close(seen["components.2"][1][:N], (h @ h.T).softmax(1) @ h)


@pytest.mark.parametrize("learned", [False, True])
def test_an_unknown_word_keeps_a_vector_of_its_own(run, learned):
    network, _, seen = run(use_unknown_vector=learned, vector_scale=2.0, seed=2)
    vectors, attended = seen["word_attention"][0][0][N:], seen["word_attention"][1][N:]
    unknown = 1  # "so"
    assert vectors[unknown].equal(network.unknown_vector if learned else torch.zeros(4))
    assert attended[unknown].allclose(vectors.mean(dim=0), atol=1e-5) != learned


def test_the_bilstm_sees_case_and_whether_a_word_has_a_vector(run):
    _, _, seen = run(use_shape=True)
    oslo, won, big, _, so, on = seen["sentence_lstm"][0][0][:6, -16:].tolist()
    assert oslo != won == big != so == on


def test_initial_weights_are_tensorflows(run):
    network, _, _ = run()
    table = network.characters.embedding.weight
    assert not table[0].any()
    assert 0.9 < table.abs().max() / (6 / sum(table.shape)) ** 0.5 <= 1
    rnn = network.sentence_lstm.rnn
    assert (rnn.bias_ih_l0 + rnn.bias_hh_l0).view(4, -1).mean(1).tolist() == [0, 1, 0, 0]
    assert run(initialization="pytorch")[0].characters.embedding.weight.abs().max() > 1.5


@pytest.mark.parametrize(("setting", "local_width"), [(0, 4), (7, 7)])
def test_every_subset_of_components_has_just_its_width(run, setting, local_width):
    widths = {"CG": 16, "CL": 16, "WG": 4, "WL": local_width}
    for size in range(1, 5):
        for subset in itertools.combinations(widths, size):
            _, _, seen = run(components=list(subset), word_local_width=setting)
            assert seen["sentence_lstm"][0][0].shape[1] == sum(map(widths.get, subset))


def test_affixes_depend_on_the_ends_of_a_word_alone(run):
    affixes = run(components=["affixes"])[0].components[0]
    ids = torch.tensor(
        [[2, 3, 4, 5, 6, 7, 8, 2, 0], [2, 3, 4, 5, 9, 6, 7, 8, 2], [2, 3, 4, 5, 2, 0, 0, 0, 0]]
    )
    first, same_ends, same_start = affixes.describe(Words(None, ids, None, None)).unflatten(
        1, (2, -1)
    )
    assert first.equal(same_ends)
    assert first[0].equal(same_start[0])
    assert not first[1].equal(same_start[1])


class Position(Component):
    width = 1

    def forward(self, described, sentences: Sentences):
        rows: Rows = sentences.rows
        return rows.positions[:, None].float()


def test_a_users_own_component(run):
    _, _, seen = run(components=["WG", f"{__name__}:Position"])
    assert seen["sentence_lstm"][0][0][:N, -1].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"components": ["XL"]}, "'XL': there is none of that name"),
        ({"components": ["nowhere:Part"]}, "No module named 'nowhere'"),
        ({"components": ["json:loads"]}, "not a subclass"),
        ({"components": []}, "at least 1"),
        ({"components": ["CG", "CG"]}, "twice"),
        ({"components": ["CG"], "use_word_lstm": True}, "needs the component WG or WL"),
        ({"use_word_lstm": True}, "even width"),
    ],
)
def test_a_variant_that_cannot_be_built(changes, cause):
    with pytest.raises(LaminerError, match=cause):
        start([DOCUMENT], preset="amff", **changes)
