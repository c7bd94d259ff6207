import torch

from laminer.layers.characters.cnn import CharacterCNN


def test_the_form_for_training_has_the_same_outputs_and_gradients():
    torch.manual_seed(0)
    cnn, table = (
        CharacterCNN(character_width=5, n_filters=7),
        torch.nn.Embedding(30, 5, padding_idx=0),
    )
    ids = torch.randint(1, 30, (40, 18)) * (torch.arange(18) < torch.randint(1, 19, (40, 1)))
    weights, results = [table.weight, *cnn.parameters()], []
    for outputs in (cnn(table(ids), ids != 0), cnn.from_ids(ids, table.weight)):
        results.append([outputs, *torch.autograd.grad(outputs.sin().sum(), weights)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
