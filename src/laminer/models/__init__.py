"""One file per architecture."""

from laminer.features.vocabulary import Vocabulary
from laminer.models.fast import FastNetwork
from laminer.models.network import Network
from laminer.settings.presets import FastSettings, Settings
from laminer.text.tagset import TagSet


def build_network(
    settings: Settings, vocabulary: Vocabulary, tags: TagSet, n_layers: int
) -> Network:
    if isinstance(settings, FastSettings):
        return FastNetwork(settings, vocabulary, tags, n_layers)
    raise TypeError(f"No network takes {type(settings).__name__}.")
