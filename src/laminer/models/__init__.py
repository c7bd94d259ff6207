"""One file per architecture."""

from collections.abc import Callable
from typing import Any

from laminer.layers.initialization import initialize_glorot
from laminer.models.amff import AmffNetwork
from laminer.models.bilstm_cnn import BilstmCnnNetwork
from laminer.models.bilstm_crf import BilstmCrfNetwork
from laminer.models.collabonet import CollaboNet
from laminer.models.contextual_strings import ContextualStringsNetwork
from laminer.models.fast import FastNetwork
from laminer.models.multi_context import MultiContextNetwork
from laminer.models.network import Network, Task
from laminer.models.neural_ner import NeuralNerNetwork
from laminer.models.transformer import TransformerNetwork
from laminer.settings import baselines, presets

_NETWORKS: dict[type, Callable[[Any, Task], Network]] = {
    presets.FastSettings: FastNetwork,
    presets.AmffSettings: AmffNetwork,
    presets.MultiContextSettings: MultiContextNetwork,
    baselines.BilstmCrfSettings: BilstmCrfNetwork,
    baselines.BilstmCnnSettings: BilstmCnnNetwork,
    baselines.NeuralNerSettings: NeuralNerNetwork,
    baselines.ContextualStringsSettings: ContextualStringsNetwork,
    baselines.TransformerSettings: TransformerNetwork,
    baselines.CollaboNetSettings: CollaboNet,
}


def build_network(settings: presets.Settings, task: Task) -> Network:
    kind = next(kind for kind in type(settings).__mro__ if kind in _NETWORKS)
    network = _NETWORKS[kind](settings, task)
    if isinstance(settings, presets.PaperSettings) and settings.initialization == "glorot":
        initialize_glorot(network)
    return network
