"""The optimiser and its schedule."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from laminer.layers.crf import CRF
from laminer.layers.tag_scores import TagScores
from laminer.models.network import Network
from laminer.settings.presets import Settings

History = Sequence[Mapping[str, Any]]  # an entry for each finished epoch

_STEPS = (1.0, 0.1, 0.01)
_EPOCHS_BEFORE_HALVING = 4


def make_optimizer(network: Network, settings: Settings) -> torch.optim.Optimizer:
    """Each group of parameters keeps its highest learning rate under "peak"."""
    own = [p for name, p in network.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": own, "peak": settings.learning_rate}]
    if settings.output_learning_rate is not None:
        layers = [module for module in network.modules() if isinstance(module, TagScores | CRF)]
        outputs = dict.fromkeys(weight for layer in layers for weight in layer.parameters())
        groups[0]["params"] = [weight for weight in own if weight not in outputs]
        groups.append({"params": list(outputs), "peak": settings.output_learning_rate})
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


def share_of_peak(settings: Settings, done: float, history: History) -> float:
    """The learning rate when a share `done` of the run is over, after these epochs."""
    warmup = settings.warmup_share
    if done < warmup:
        return done / warmup
    match settings.schedule:
        case "linear":
            return (1 - done) / (1 - warmup)
        case "constant":
            return 1.0
        case "steps":  # of 30 epochs: 20 at the peak, 5 at a tenth of it, 5 at a hundredth
            step = (done >= 20 / 30) + (done >= 25 / 30)
            return _STEPS[max(step, min(_lost_patience(settings, history), len(_STEPS) - 1))]
        case "decay":
            return 0.95 ** len(history)
        case "plateau":
            return 0.5 ** _n_plateaus(history, _EPOCHS_BEFORE_HALVING)


def stops_early(settings: Settings, history: History) -> bool:
    """With the schedule "steps", a run that stops improving first tries the lower rates."""
    return _lost_patience(settings, history) >= (len(_STEPS) if settings.schedule == "steps" else 1)


def _lost_patience(settings: Settings, history: History) -> int:
    """Epochs count only from `min_steps` on, as a network may find nothing at all before."""
    if not settings.patience:
        return 0
    return _n_plateaus([e for e in history if e["steps"] >= settings.min_steps], settings.patience)


def _n_plateaus(history: History, length: int) -> int:
    """How often dev F1 has gone `length` epochs without a new best."""
    best, waited, count = -1.0, 0, 0
    for score in (epoch["dev_f1"] for epoch in history if epoch["dev_f1"] is not None):
        best, waited = (score, 0) if score > best else (best, waited + 1)
        if waited == length:
            waited, count = 0, count + 1
    return count
