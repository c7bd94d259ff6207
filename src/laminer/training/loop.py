"""The training loop, the same for every architecture."""

import copy
import dataclasses
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from laminer.analysis.scores import Report, evaluate
from laminer.errors import LaminerError
from laminer.features.batches import Reading
from laminer.features.passages import batched
from laminer.layers.crf import token_loss
from laminer.layers.encoders import Encoder
from laminer.models import build_network
from laminer.models.network import Network, Task
from laminer.settings.presets import Settings
from laminer.tagging.tagger import Scorer, Tagger
from laminer.text.tokens import Indices
from laminer.training.augmentation import Augmenter
from laminer.training.corpus import Corpus
from laminer.training.examples import Example
from laminer.training.feature_cache import FeatureCache, digest_encoder
from laminer.training.feeder import Feeder, to_tensors
from laminer.training.optimizer import make_optimizer, share_of_peak

_MEASURED_TOKENS = 10_000


class Trainer:
    """Trains a network epoch by epoch, keeping a moving average of it and the best such average.

    Each epoch draws its randomness from (seed, epoch), so a resumed run needs no generator state.
    """

    def __init__(
        self, corpus: Corpus, settings: Settings, device: torch.device, encoder: Encoder | None
    ) -> None:
        self.corpus, self.settings, self.device, self.encoder = corpus, settings, device, encoder
        self.encoder_digest = digest_encoder(encoder) if encoder else ""
        torch.manual_seed(settings.seed)
        task = Task(corpus.vocabulary, corpus.tags, corpus.n_layers, encoder)
        self.network = build_network(settings, task).to(device)
        frozen = None
        if encoder is not None:
            room = 0 if settings.fine_tune_encoder else settings.encoder_cache_gb * 1e9
            cache = FeatureCache(encoder.to(device), self.encoder_digest, room)
            self._standardise(cache)
            frozen = None if settings.fine_tune_encoder else cache
        self.feeder = Feeder(corpus.vocabulary, frozen)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.best = copy.deepcopy(self.average)
        self.steps = 0
        self.history: list[dict[str, Any]] = []  # an entry per finished epoch

        self._reading = dataclasses.replace(self.network.reading, row_tokens=settings.row_tokens)
        self._augment = Augmenter(corpus.examples, settings)
        self._optimizer = make_optimizer(self.network, settings)
        self._accelerator = Accelerator(device_placement=False)
        self._prepared, self._stepper = self._accelerator.prepare(self.network, self._optimizer)

    def _standardise(self, encode: FeatureCache) -> None:
        examples = self.corpus.examples
        stride = 1 + sum(map(len, examples)) // _MEASURED_TOKENS
        passages = [example.passage for example in examples[::stride]]
        if self.settings.fine_tune_encoder:  # which reads just what a step holds
            passages = [dataclasses.replace(passage, origin=None) for passage in passages]
        sample = np.concatenate([encode(passage) for passage in passages])
        assert self.network.mix is not None
        self.network.mix.measure(torch.from_numpy(sample))

    def tagger(
        self, network: Network, temperature: float = 1.0, scorer: Scorer | None = None
    ) -> Tagger:
        scorer = scorer or self.feeder.scorer(network)
        return Tagger(self.corpus.rule, scorer, network.crf.decoder(temperature), network.reading)

    @property
    def best_epoch(self) -> int:
        """The last of the epochs with the highest dev F1."""
        return max(reversed(self.history), key=lambda entry: entry["dev_f1"] or 0)["epoch"]

    def run_epoch(self, on_step: Callable[[float], None]) -> Report | None:
        """Train once over the data and score on dev. `on_step` gets the share of the run done."""
        epoch = len(self.history)
        generator = np.random.default_rng([self.settings.seed, epoch])
        torch.manual_seed(int(generator.integers(2**63)))
        order = generator.permutation(len(self.corpus.examples))
        examples = [self._augment(self.corpus.examples[index], generator) for index in order]
        batches = self._batches(examples)
        total_loss = 0.0
        self.network.train()
        for index, batch in enumerate(batches):
            done = (epoch + (index + 0.5) / len(batches)) / self.corpus.epochs
            total_loss += self._step(batch, done)
            on_step(done)

        report = None
        if dev := self.corpus.dev:
            report = evaluate(dev, self.tagger(self.average).tag_many(dev))
        loss = total_loss / sum(map(len, examples))
        self.history.append({"epoch": epoch + 1, "loss": loss, "dev_f1": report and report.f1})
        if self.best_epoch == epoch + 1:
            self.best.load_state_dict(self.average.state_dict())
        return report

    def _batches(self, examples: Sequence[Example]) -> list[list[Example]]:
        if self.settings.batch_sentences:
            return list(batched(examples, lambda _: 1, self.settings.batch_sentences))
        # A batch closes once it reaches its budget, so it overshoots by half an example.
        overshoot = sum(len(e) ** 2 for e in examples) // (2 * sum(map(len, examples)))
        return list(batched(examples, len, max(self.corpus.batch_tokens - overshoot, 1)))

    def _step(self, examples: Sequence[Example], done: float) -> float:
        settings = self.settings
        loss = self._loss(examples)
        if not loss.isfinite():
            raise LaminerError("Training diverged. Lower it with --set learning_rate=0.001.")
        self._accelerator.backward(loss / (settings.batch_sentences or self.corpus.batch_tokens))
        if settings.max_gradient_norm:
            self._accelerator.clip_grad_norm_(self.network.parameters(), settings.max_gradient_norm)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * share_of_peak(settings, done)
        self._stepper.step()
        self._stepper.zero_grad()

        self.steps += 1
        decay = min(settings.average_decay, self.steps / (self.steps + 9))
        with torch.no_grad():
            for mean, now in zip(self.average.parameters(), self.network.parameters(), strict=True):
                mean.lerp_(now, 1 - decay)
        return loss.item()

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        tags = self.corpus.tags
        inputs = self.feeder.feed(self.network, [e.passage for e in examples], self._reading)
        allowed = np.concatenate([e.allowed_tags(tags, self.corpus.n_layers) for e in examples])
        lengths = _chain_lengths(examples, allowed[..., tags.openers], self._reading)
        targets = to_tensors({"allowed": allowed, "lengths": lengths}, self.device)
        emissions, auxiliary = self._prepared(*inputs)
        loss = self.network.crf(emissions, **targets, cost=self.settings.wrong_tag_cost)
        for weight, scores in auxiliary:
            loss = loss + weight * token_loss(scores, targets["allowed"])
        return loss

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Tensors and JSON from which `restore` goes on exactly."""
        tensors = {
            f"{role}/{name}": tensor
            for role in ("network", "average", "best")
            for name, tensor in getattr(self, role).state_dict().items()
        }
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
        return tensors, {"steps": self.steps, "history": self.history}

    def restore(self, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            owner, name = key.split("/")
            groups.setdefault(owner, {})[name] = tensor
        for role in ("network", "average", "best"):
            getattr(self, role).load_state_dict(groups.pop(role))
        moments = {int(index): group for index, group in groups.items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        self.steps, self.history = progress["steps"], progress["history"]


def _chain_lengths(
    examples: Sequence[Example], allowed_openers: np.ndarray, reading: Reading
) -> Indices:
    """A chain is a row, and goes on wherever an entity does.

    Within a row of several sentences the model has to learn that sentences end entities, which
    helps in raw text, where their ends are only guessed.
    """
    offsets = accumulate(map(len, examples), initial=0)
    starts = np.array(
        [
            offset + window.start
            for offset, example in zip(offsets, examples, strict=False)
            for window in reading.rows(example.passage)
        ]
    )
    can_start = np.all(allowed_openers[starts].any(axis=2), axis=1)
    return np.diff(starts[can_start], append=len(allowed_openers))
