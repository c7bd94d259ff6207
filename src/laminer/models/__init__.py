"""One file per architecture."""

from laminer.models.amff import AmffNetwork
from laminer.models.fast import FastNetwork
from laminer.models.multi_context import MultiContextNetwork
from laminer.models.network import Network, Task
from laminer.settings.presets import AmffSettings, FastSettings, MultiContextSettings, Settings


def build_network(settings: Settings, task: Task) -> Network:
    match settings:
        case FastSettings():
            return FastNetwork(settings, task)
        case AmffSettings():
            return AmffNetwork(settings, task)
        case MultiContextSettings():
            return MultiContextNetwork(settings, task)
    raise TypeError(f"No network takes {type(settings).__name__}.")
