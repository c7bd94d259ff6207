"""The optimiser and its schedule."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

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
        case "adagrad":  # from TensorFlow's first sum, which CollaboNet's rate was chosen for
            return torch.optim.Adagrad(groups, weight_decay=decay, initial_accumulator_value=0.1)


def moments(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return {f"{index}/{name}": t for index, own in state.items() for name, t in own.items()}


def load_moments(optimizer: torch.optim.Optimizer, tensors: Mapping[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        index, name = key.split("/")
        state.setdefault(int(index), {})[name] = tensor
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


def share_of_peak(settings: Settings, done: float, dev_scores: Sequence[float | None]) -> float:
    """The learning rate when a share `done` of the run is over, after epochs with these scores."""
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
        case "decay":
            return 0.95 ** len(dev_scores)
        case "plateau":
            return 0.5 ** _n_plateaus([score for score in dev_scores if score is not None])


def _n_plateaus(scores: Sequence[float]) -> int:
    """How often the score has failed to improve for more than three epochs."""
    best, waited, count = -1.0, 0, 0
    for score in scores:
        best, waited = (score, 0) if score > best else (best, waited + 1)
        if waited > 3:
            waited, count = 0, count + 1
    return count
