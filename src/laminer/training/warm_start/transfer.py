"""An old model's weights in a new network, whose labels, words and layers of tags may differ."""

import logging

import torch
from torch import Tensor, nn

from laminer.layers.crf import CRF
from laminer.layers.tag_scores import TagScores
from laminer.models.network import Network
from laminer.text.tagset import TagSet
from laminer.training.warm_start.plan import WarmStart

logger = logging.getLogger(__name__)


@torch.no_grad()
def transfer_weights(start: WarmStart, network: Network, same_lexicon: bool) -> None:
    stored = {k: torch.from_numpy(array.copy()) for k, array in start.folder.weights().items()}
    mixing = _tag_mixing(TagSet(start.folder.manifest.labels), network.crf.tags, start)
    fresh = []
    for name, new in network.state_dict().items():
        owner, old = network.get_submodule(name.rpartition(".")[0]), stored.get(name)
        if name.startswith("from_lexicon.") and not same_lexicon:
            continue
        if old is None and name.startswith(("from_encoder.", "mix.")):  # a teacher's addition
            if name.startswith("from_encoder."):
                new.zero_()
            continue
        if old is not None and isinstance(owner, CRF):
            old = mixing @ old @ mixing.T if old.dim() == 3 else old @ mixing.T
        elif old is not None and isinstance(owner, TagScores):
            old = _mixed_rows(old, mixing, pairwise=owner.shape[1] > len(mixing))
        grows = isinstance(owner, CRF | TagScores | nn.Embedding)
        if old is None or old.shape[1:] != new.shape[1:] or not (grows or old.shape == new.shape):
            fresh.append(name)
        elif new.dim():
            new[: len(old)] = old[: len(new)]
            if name == "frequent_words.weight":  # a new word starts as the rare word that it was
                new[len(old) :] = 0
    if fresh:
        logger.info(f"These weights do not fit the new data, and start afresh: {', '.join(fresh)}.")


def _tag_mixing(old: TagSet, new: TagSet, start: WarmStart) -> Tensor:
    """[new tags, old tags]. A label starts as its sources, or else as the mean of all old ones."""
    labels = torch.full((len(new.labels), len(old.labels)), 1 / len(old.labels))
    for row, label in enumerate(new.labels):
        if label in start.sources:
            labels[row] = torch.tensor([start.sources[label].get(own, 0.0) for own in old.labels])
    return torch.block_diag(labels, torch.ones(1, 1), labels, labels, labels)  # E O S B I


def _mixed_rows(old: Tensor, mixing: Tensor, pairwise: bool) -> Tensor:
    """`old` has a row, or a number, for each layer and tag, and then for each pair of tags."""
    n_old = mixing.shape[1]
    rows = old.view(-1, n_old * (1 + n_old * pairwise), old[0].numel())
    parts = [mixing @ rows[:, :n_old]]
    if pairwise:
        pairs = rows[:, n_old:].unflatten(1, (n_old, n_old))
        parts.append(torch.einsum("ai,bj,lijw->labw", mixing, mixing, pairs).flatten(1, 2))
    return torch.cat(parts, dim=1).reshape(-1, *old.shape[1:])
