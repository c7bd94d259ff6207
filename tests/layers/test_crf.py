"""The CRF's loss and its decoder, against enumeration and against pytorch-crf."""

import itertools
from collections import Counter

import numpy as np
import pytest
import torch
import torchcrf

from laminer.layers.crf import CRF, token_loss
from laminer.text.schemes import decode_tags, encode_tags
from laminer.text.tagset import TagSet

TAGS = TagSet(("X", "Y"))
NAMES = ["E-X", "E-Y", "O", "S-X", "S-Y", "B-X", "B-Y", "I-X", "I-Y"]
LENGTHS = [3, 1, 4, 2]
WIDTHS = pytest.mark.parametrize("width", [9, 9 + 9 * 9], ids=["ordinary", "pairwise"])


def random_crf(seed, tags=TAGS, n_layers=2):
    torch.manual_seed(seed)
    crf = CRF(tags, n_layers=n_layers)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    return crf


def enumerate_paths(crf, emissions, layer):
    """Legal paths, their chunks and their scores. Legal means that BIOES would write it so."""
    paths, chunks = [], []
    for path in itertools.product(range(len(NAMES)), repeat=len(emissions)):
        names = [NAMES[tag] for tag in path]
        if encode_tags(found := decode_tags(names), len(path), "BIOES") == names:
            paths.append(path)
            chunks.append(found)
    paths = torch.tensor(paths)
    scores = emissions[torch.arange(len(emissions)), layer, paths].sum(1)
    if emissions.shape[2] > len(NAMES):
        pairs = len(NAMES) * (1 + paths[:, :-1]) + paths[:, 1:]
        scores = scores + emissions[torch.arange(1, len(emissions)), layer, pairs].sum(1)
    scores = scores + crf.transitions[layer, paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, chunks, scores + crf.start[layer, paths[:, 0]] + crf.end[layer, paths[:, -1]]


def decoded(crf, emissions, lengths, layer=0, temperature=1.0, min_score=0):
    found = crf.decoder(temperature).decode(emissions[:, layer].numpy(), lengths, layer, min_score)
    return {(a, b, crf.tags.labels[c]): score for a, b, c, score in zip(*found, strict=True)}


@pytest.mark.parametrize(("seed", "cost"), [(0, 0.0), (1, 0.0), (2, 1.0)])
@WIDTHS
def test_loss_and_gradients_equal_enumeration_with_partly_known_tags(seed, cost, width):
    crf = random_crf(seed)
    emissions = (3 * torch.randn(sum(LENGTHS), 2, width)).requires_grad_()
    allowed = torch.rand(sum(LENGTHS), 2, len(TAGS)) < 0.5
    allowed[..., TAGS.outside] = True
    expected = 0
    for chain, mask in zip(emissions.split(LENGTHS), allowed.split(LENGTHS), strict=True):
        for layer in range(2):
            paths, _, scores = enumerate_paths(crf, chain, layer)
            wrong = (~mask[torch.arange(len(chain)), layer, paths]).sum(1)
            expected += (scores + cost * wrong).logsumexp(0) - scores[wrong == 0].logsumexp(0)
    loss = crf(emissions, allowed, torch.tensor(LENGTHS), cost)
    torch.testing.assert_close(loss, expected)
    inputs = [emissions, *crf.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(value, inputs) for value in (loss, expected)))


@pytest.mark.parametrize("seed", range(8))
@WIDTHS
def test_best_path_and_span_probabilities_equal_enumeration(seed, width):
    crf, layer, temperature = random_crf(seed).requires_grad_(False), seed % 2, 1 + seed / 4
    emissions = (1 + seed) * torch.randn(sum(LENGTHS), 2, width)
    expected, offset = {}, 0
    for chain in emissions.split(LENGTHS):
        _, chunks, scores = enumerate_paths(crf, chain, layer)
        chances = (scores / temperature).softmax(0)
        for chunk in chunks[scores.argmax()]:
            total = chances[[chunk in others for others in chunks]].sum().item()
            expected[offset + chunk.start, offset + chunk.end, chunk.label] = total
        offset += len(chain)
    assert expected
    assert decoded(crf, emissions, LENGTHS, layer, temperature) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("min_score", [0.002, 0.1, 0.6])
@WIDTHS
def test_near_misses_are_all_spans_that_reach_the_threshold(min_score, width):
    crf = random_crf(3).requires_grad_(False)
    emissions = 2 * torch.randn(sum(LENGTHS), 2, width)
    chances, offset = Counter(), 0
    for chain in emissions.split(LENGTHS):
        _, chunks, scores = enumerate_paths(crf, chain, 0)
        for found, chance in zip(chunks, (scores / 1.5).softmax(0).tolist(), strict=True):
            chances.update({(offset + a, offset + b, label): chance for a, b, label in found})
        offset += len(chain)
    expected = {span: chance for span, chance in chances.items() if chance >= min_score}
    assert expected
    assert decoded(crf, emissions, LENGTHS, 0, 1.5, min_score) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("n_labels", [1, 4, 100])
def test_equal_to_pytorch_crf_on_long_chains(n_labels):
    tags = TagSet(tuple(map(str, range(n_labels))))
    crf, peer = random_crf(0, tags, 1).requires_grad_(False), torchcrf.CRF(len(tags))
    peer.transitions.data = crf.transitions[0].masked_fill(~torch.tensor(tags.legal_moves), -1e4)
    peer.start_transitions.data = crf.start[0].masked_fill(
        ~torch.tensor(tags.mask(tags.openers)), -1e4
    )
    peer.end_transitions.data = crf.end[0].masked_fill(~torch.tensor(tags.mask(tags.closers)), -1e4)
    emissions = 4 * torch.randn(200, 1, len(tags))
    path = torch.tensor(peer.decode(emissions)).T
    assert tags.encode(decoded(crf, emissions, [200]), 200).tolist() == path[:, 0].tolist()
    allowed = torch.nn.functional.one_hot(path, len(tags)).bool()
    loss = crf(emissions, allowed, torch.tensor([200]), 0.0)
    assert loss.item() == pytest.approx(-peer(emissions, path).item(), rel=1e-4)


@pytest.mark.parametrize("favoured", [["O", "I-X"], ["B-X", "I-Y"], ["I-X", "B-Y", "E-X", "B-X"]])
@pytest.mark.parametrize("strength", [5, 1000])
def test_scores_that_favour_an_illegal_path_give_the_best_legal_one(favoured, strength):
    crf = CRF(TAGS, n_layers=1).requires_grad_(False)
    torch.manual_seed(0)
    emissions = torch.randn(len(favoured), 1, len(TAGS))
    emissions[range(len(favoured)), 0, [NAMES.index(name) for name in favoured]] += strength
    _, chunks, scores = enumerate_paths(crf, emissions, 0)
    found = decoded(crf, emissions, [len(favoured)])
    assert list(found) == chunks[scores.argmax()]
    assert all(0 < score <= 1 for score in found.values())


def test_a_gold_tag_that_the_network_rules_out_still_has_a_gradient():
    emissions = torch.zeros(1, 1, len(TAGS))
    emissions[0, 0, NAMES.index("S-X")] = -500
    allowed = emissions < 0
    CRF(TAGS, n_layers=1)(emissions.requires_grad_(), allowed, torch.tensor([1]), 0.0).backward()
    assert emissions.grad[allowed].item() == pytest.approx(-1)


def test_token_loss_sums_over_allowed_tags():
    loss = token_loss(torch.tensor([[0.2, 0.3, 0.5]]).log(), torch.tensor([[True, False, True]]))
    assert loss.item() == pytest.approx(-np.log(0.7))
