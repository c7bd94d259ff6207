"""A tagger straight from training, for uses that cannot wait for an export."""

import torch

from laminer.backends import native
from laminer.layers.encoders import load_encoder
from laminer.settings.presets import Settings
from laminer.tagging.recognizers.native import NativeRecognizer
from laminer.tagging.tagger import Tagger
from laminer.training.data.training_data import TrainingData
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer


def fit_tagger(data: TrainingData, settings: Settings, device: str = "cpu") -> Tagger:
    with torch.random.fork_rng([]):
        trainer = Trainer(data, settings, Processes(device), load_encoder(settings)).fit()
    network, corpus = trainer.best, data.corpus
    weights = {name: weight.numpy(force=True) for name, weight in network.state_dict().items()}
    if not native.can_run(weights, network.window_settings):
        return trainer.tagger(network)
    parts = corpus.tokenizer, corpus.vocabulary, data.lexicon, network.window_settings
    labels = corpus.tags.labels
    return Tagger([NativeRecognizer(labels, native.NativeNetwork(weights, labels, *parts))])
