"""The compiled decoder and loss against NumPy's."""

import numpy as np
import pytest
import torch
from back_ends import INSTRUCTION_SETS, on_both

from laminer.layers.crf import CRF
from laminer.text.tagset import TagSet

LENGTHS = [1, 2, 40, 7]


def random_crf(n_labels):
    torch.manual_seed(n_labels)
    crf = CRF(TagSet(tuple(map(str, range(n_labels)))), n_layers=1)
    for weight in crf.parameters():
        torch.nn.init.normal_(weight)
    return crf


@pytest.mark.parametrize("name", INSTRUCTION_SETS)
@pytest.mark.parametrize("min_score", [0, 0.02])
@pytest.mark.parametrize(
    ("n_labels", "pairwise", "spread"),
    [(1, True, 2), (3, True, 5), (4, False, 3), (18, False, 30), (40, False, 6)],
)
def test_the_same_spans_and_scores(name, min_score, n_labels, pairwise, spread):
    decoder, n_tags = random_crf(n_labels).decoder(1.5), 4 * n_labels + 1
    emissions = spread * torch.randn(sum(LENGTHS), n_tags * (1 + pairwise * n_tags)).numpy()

    def decode():
        *spans, scores = decoder.decode(emissions, LENGTHS, 0, min_score)
        return dict(zip(map(tuple, np.array(spans).T.tolist()), scores.tolist(), strict=True))

    compiled, expected = on_both(decode, name)
    assert expected
    assert compiled == pytest.approx(expected, abs=2e-5)


@pytest.mark.parametrize("name", INSTRUCTION_SETS)
@pytest.mark.parametrize("n_labels", [1, 18])
def test_the_same_loss_and_gradients(name, n_labels):
    crf = random_crf(n_labels)
    emissions = (4 * torch.randn(sum(LENGTHS), 1, len(crf.tags))).requires_grad_()
    allowed = torch.rand(emissions.shape) < 0.3
    allowed[..., crf.tags.outside] = True

    def loss():
        value = crf(emissions, allowed, torch.tensor(LENGTHS), 1.0)
        return value, *torch.autograd.grad(value, [emissions, *crf.parameters()])

    torch.testing.assert_close(*on_both(loss, name), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("lengths", [[], [0, 3], [4], [-1, 4], [2]])
def test_chains_that_do_not_fit_their_scores_are_refused(lengths, monkeypatch):
    monkeypatch.delenv("LAMINER_CORE", raising=False)
    with pytest.raises(ValueError, match="chain"):
        random_crf(1).decoder().decode(np.zeros((3, 5), np.float32), np.array(lengths, int), 0)
