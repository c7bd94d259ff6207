"""The optimiser and its schedule."""

import torch

from laminer.models.network import Network
from laminer.settings.presets import Settings


def make_optimizer(network: Network, settings: Settings) -> torch.optim.Optimizer:
    """Each group of parameters keeps its highest learning rate under "peak"."""
    own = [p for name, p in network.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": own, "peak": settings.learning_rate}]
    if network.encoder is not None:
        pretrained = list(network.encoder.parameters())
        groups.append({"params": pretrained, "peak": settings.encoder_learning_rate})
    decay = settings.weight_decay
    match settings.optimizer:
        case "adamw":
            return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=decay, fused=True)
        case "adam":
            return torch.optim.Adam(groups, weight_decay=decay, fused=True)
        case "sgd":
            return torch.optim.SGD(groups, weight_decay=decay)


def share_of_peak(settings: Settings, done: float) -> float:
    """The learning rate when a share `done` of the run is over."""
    warmup = settings.warmup_share
    if done < warmup:
        return done / warmup
    match settings.schedule:
        case "linear":
            return (1 - done) / (1 - warmup)
        case "constant":
            return 1.0
        case "steps":  # of 30 epochs: 20 at the peak, 5 at a tenth of it, 5 at a hundredth
            return 1.0 if done < 20 / 30 else 0.1 if done < 25 / 30 else 0.01
