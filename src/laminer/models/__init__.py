"""One file per architecture."""

import pkgutil

from laminer.layers.initialization import initialize_glorot
from laminer.models.network import Network, Task
from laminer.settings.presets import PaperSettings, Settings


def build_network(settings: Settings, task: Task) -> Network:
    network = pkgutil.resolve_name(settings.network)(settings, task)
    if isinstance(settings, PaperSettings) and settings.initialization == "glorot":
        initialize_glorot(network)
    return network
