"""TensorFlow's initial weights, which the papers' published figures start from."""

from torch import nn

from laminer.layers.characters.cnn import CharacterCNN
from laminer.layers.characters.embedding import CharacterEmbedding
from laminer.layers.recurrent.birnn import BiRNN


def initialize_glorot(network: nn.Module) -> None:
    """Glorot's uniform weights for the character layers and RNNs; biases 0, a forget gate's 1.

    PyTorch draws embeddings from N(0, 1), so that the characters would drown the word vectors.
    """
    for layer in network.modules():
        if not isinstance(layer, CharacterEmbedding | CharacterCNN | BiRNN):
            continue
        for name, parameter in layer.named_parameters():
            (nn.init.xavier_uniform_ if parameter.dim() == 2 else nn.init.zeros_)(parameter)
            if isinstance(layer, BiRNN) and layer.kind == "LSTM" and "bias_ih" in name:
                parameter.data.chunk(4)[1].fill_(1)
        if isinstance(layer, CharacterEmbedding):
            layer.embedding.weight.data[layer.embedding.padding_idx] = 0
