import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from laminer.layers import precision
from laminer.layers.recurrent.birnn import BiRNN


@pytest.mark.parametrize("lengths", [[3, 6, 1, 6, 2], [1], [4, 4]])
@pytest.mark.parametrize(("kind", "has_initial"), [("LSTM", False), ("GRU", False), ("GRU", True)])
def test_outputs_and_gradients_are_those_of_pytorchs_module(kind, has_initial, lengths):
    torch.manual_seed(0)
    layer = BiRNN(kind, input_width=5, width=8).double()
    inputs = torch.randn(len(lengths), 7, 5, dtype=torch.double, requires_grad=True)
    initial = torch.randn(len(lengths), 8, dtype=torch.double, requires_grad=True)
    packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    read, _ = layer.rnn(packed, initial.view(-1, 2, 4).transpose(0, 1) if has_initial else None)
    expected, _ = pad_packed_sequence(read, batch_first=True, total_length=7)
    items = torch.arange(7 * len(lengths)).view(-1, 7)
    outputs = layer(
        inputs.flatten(0, 1), items, torch.tensor(lengths), initial if has_initial else None
    )
    torch.testing.assert_close(outputs, expected)

    leaves = [inputs, *layer.parameters(), *[initial] * has_initial]
    given = torch.randn_like(expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(x, leaves, given) for x in (outputs, expected))
    )


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_in_mixed_precision_they_differ_only_by_rounding(kind, monkeypatch):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    torch.manual_seed(0)
    layer, table = BiRNN(kind, input_width=64, width=96), torch.randn(70, 64, requires_grad=True)
    given = torch.randn(10, 7, 96)

    def results(enabled):
        with precision.mixed_precision(table.device, enabled):
            outputs = layer(table, torch.arange(70).view(10, 7), torch.tensor([7, 3] * 5))
        return outputs, *torch.autograd.grad(outputs, [table, *layer.parameters()], given)

    for exact, rounded in zip(results(False), results(True), strict=True):
        assert rounded.dtype == torch.float32
        assert 0 < (rounded - exact).norm() < 0.02 * exact.norm()
