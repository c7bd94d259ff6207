import torch

from laminer.features.batches import WindowSettings, make_batch
from laminer.features.passages import Passage
from laminer.layers.attention.document_memory import DocumentMemory
from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.dropout import Dropout
from laminer.layers.recurrent.lane_lstm import LaneLSTM
from laminer.text.tokens import TokenizerSettings, split_text


def test_rows_that_share_a_lane_read_as_if_alone():
    torch.manual_seed(0)
    lengths = [9, 1, 2, 3, 2, 1]
    passages = [Passage.of(split_text("a " * n, TokenizerSettings())) for n in lengths]
    batch = make_batch(passages, WindowSettings())
    lanes, slots = (torch.from_numpy(batch.tokens[name]) for name in ("lanes", "slots"))
    assert lanes.shape[1] < len(lengths)

    layer = LaneLSTM(input_width=5, width_per_direction=4)
    plain = torch.nn.LSTM(5, 4, bidirectional=True)
    for direction, suffix in enumerate(["l0", "l0_reverse"]):
        getattr(plain, f"weight_ih_{suffix}").data = layer.input_weights[direction]
        getattr(plain, f"weight_hh_{suffix}").data = layer.state_weights[direction]
        getattr(plain, f"bias_ih_{suffix}").data = layer.bias[direction]
        getattr(plain, f"bias_hh_{suffix}").data.zero_()
    inputs = torch.randn(sum(lengths), 5)
    rows = [torch.cat([layer.separator, row, layer.separator]) for row in inputs.split(lengths)]
    expected = torch.cat([plain(row)[0][1:-1] for row in rows])
    torch.testing.assert_close(layer(inputs, lanes, slots), expected)


def test_memory_is_the_gated_mean_of_the_other_occurrences():
    torch.manual_seed(0)
    memory, states = DocumentMemory(input_width=4, memory_width=3), torch.randn(4, 4)
    recalled = memory(states, torch.tensor([1, 0, 1, 1]))[:, 3:]
    values, gates = memory.value(states).tanh(), memory.gate(states).sigmoid()
    expected = (gates[2:] * values[2:]).sum(0) / (gates[2:].sum() + 0.1)
    torch.testing.assert_close(recalled[0], expected)
    assert not recalled[1].any()


def test_character_cnn_is_a_convolution_that_ignores_padding():
    torch.manual_seed(0)
    cnn, word = CharacterCNN(character_width=4, n_filters=5), torch.randn(1, 3, 4)
    kernel = cnn.convolution.weight.unflatten(1, (3, 4)).transpose(1, 2)
    responses = torch.conv1d(word.mT, kernel, cnn.convolution.bias, padding=1)
    padded = torch.nn.functional.pad(word, (0, 0, 0, 9))
    torch.testing.assert_close(cnn(padded, torch.arange(12)[None] < 3), responses.amax(2))


def test_dropout_keeps_one_mask_along_a_sentence():
    torch.manual_seed(0)
    first, second, third = Dropout(0.5)(torch.ones(3, 100), torch.tensor([0, 0, 1])).tolist()
    assert first == second != third
    assert set(first) == {0, 2}
