"""The training loop, the same for every architecture."""

import copy
import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from laminer.analysis.scores import evaluate
from laminer.errors import LaminerError
from laminer.features.passages import Passage
from laminer.features.quantization import Floats
from laminer.layers.crf import token_loss
from laminer.layers.encoders import Encoder
from laminer.layers.precision import has_bfloat16, mixed_precision
from laminer.models import build_network
from laminer.models.network import Network, Task
from laminer.reports.progress import Progress, ProgressCallback
from laminer.settings.presets import Settings
from laminer.tagging.recognizers.neural import NeuralRecognizer
from laminer.tagging.tagger import Tagger
from laminer.training.data.collator import Collator
from laminer.training.data.epochs import Epochs, chain_lengths, layers_of
from laminer.training.data.examples import Example
from laminer.training.data.feature_cache import FeatureCache, digest_encoder
from laminer.training.data.rehearsal import with_rehearsal_rates
from laminer.training.data.training_data import TrainingData
from laminer.training.loop.backend import TorchBackend
from laminer.training.loop.optimizer import (
    load_moments,
    make_optimizer,
    moments,
    share_of_peak,
    stops_early,
)
from laminer.training.loop.processes import Processes
from laminer.training.warm_start.transfer import transfer_weights

_MEASURED_TOKENS = 10_000
_SCORED_TOKENS = 1024
_FEW_DEV_ENTITIES = 300
_ROLES = ("network", "average", "best")


class _Loss(nn.Module):
    """A module, as several processes share the gradients only of what one module computes."""

    def __init__(self, network: Network, settings: Settings) -> None:
        super().__init__()
        self.network, self._settings = network, settings

    def forward(self, inputs: tuple[Any, ...], allowed: np.ndarray, lengths: np.ndarray) -> Tensor:
        device, mask = self.network.crf.start.device, torch.from_numpy(allowed)
        with mixed_precision(device, self._settings.mixed_precision):
            emissions, auxiliary = self.network(*inputs)
        cost = self._settings.wrong_tag_cost
        loss = self.network.crf(emissions, mask, torch.from_numpy(lengths), cost)
        mask = mask.to(device)
        for weight, scores in auxiliary:
            loss = loss + weight * token_loss(scores, mask)
        return loss


class Trainer:
    """Fits a network in memory, keeping a moving average of it and the best such average.

    Each epoch draws its randomness from (seed, epoch), so a resumed run needs no generator state.
    """

    def __init__(
        self,
        data: TrainingData,
        settings: Settings,
        processes: Processes,
        encoder: Encoder | None,
    ) -> None:
        self.data, self.corpus = data, data.corpus
        self.settings, self.processes, self.encoder = settings, processes, encoder
        corpus, device = data.corpus, processes.device
        self.encoder_digest = digest_encoder(encoder) if encoder else ""
        torch.manual_seed(settings.seed)
        task = Task(corpus.vocabulary, corpus.tags, corpus.n_layers, encoder, data.lexicon)
        self.network = build_network(settings, task).to(device)
        frozen = None
        if encoder is not None:
            if not settings.fine_tune_encoder:
                max_bytes = settings.encoder_cache_gb * 1e9
                bfloat16 = settings.mixed_precision and has_bfloat16(device)
                frozen = FeatureCache(encoder.to(device), self.encoder_digest, max_bytes, bfloat16)
            self._standardise(frozen or encoder.read)
        if data.start is not None:
            transfer_weights(data.start, self.network, same_lexicon=not settings.lexicon)
        elif settings.old_weights_share:
            raise LaminerError("old_weights_share needs an old model. Name it with --from.")
        self.collator = Collator(corpus.vocabulary, frozen)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.best = copy.deepcopy(self.average)
        self._old = copy.deepcopy(self.average) if settings.old_weights_share else None
        self.steps = 0
        self.history: list[dict[str, Any]] = []  # an entry per finished epoch

        self._window_settings = dataclasses.replace(
            self.network.window_settings, row_tokens=settings.row_tokens
        )
        self._epochs = Epochs(corpus, data.pseudo_labelled, settings, data.pseudo_labelled_tokens)
        rates = with_rehearsal_rates(settings, corpus, data.start)
        self._optimizer = make_optimizer(self.network, rates)
        self._weights: list[Tensor] = list(self.network.parameters())
        self._means: list[Tensor] = list(self.average.parameters())
        self._objective, self._stepper = processes.accelerator.prepare(
            _Loss(self.network, settings), self._optimizer
        )

    def _standardise(self, encode: Callable[[Passage], Floats]) -> None:
        examples = self.corpus.examples
        stride = 1 + sum(map(len, examples)) // _MEASURED_TOKENS
        sample = np.concatenate([encode(example.passage) for example in examples[::stride]])
        assert self.network.mix is not None
        self.network.mix.measure(torch.from_numpy(sample))

    def recognizer(self, network: Network, temperature: float = 1.0) -> NeuralRecognizer:
        # PyTorch's calls cost more than ONNX Runtime's, so it wants more tokens in each.
        tokens = max(network.window_settings.batch_tokens, _SCORED_TOKENS)
        return NeuralRecognizer(
            self.corpus.tags.labels,
            self.corpus.tokenizer,
            dataclasses.replace(network.window_settings, batch_tokens=tokens),
            TorchBackend(self.collator, network),
            network.crf.decoder(temperature),
        )

    def tagger(self, network: Network, temperature: float = 1.0) -> Tagger:
        return Tagger([self.recognizer(network, temperature)])

    @property
    def is_finished(self) -> bool:
        return len(self.history) >= self.corpus.epochs or stops_early(self.settings, self.history)

    @property
    def best_epoch(self) -> int:
        """The last of the epochs with the highest dev F1. On few entities a half-trained epoch
        often wins by chance, so then only the second half of the run competes.
        """
        candidates = self.history
        if sum(len(document.entities) for document in self.corpus.dev) < _FEW_DEV_ENTITIES:
            candidates = self.history[self.corpus.epochs // 2 :] or self.history
        return max(reversed(candidates), key=lambda entry: entry["dev_f1"] or 0)["epoch"]

    def fit(self, on_progress: ProgressCallback = lambda _: None) -> Self:
        while not self.is_finished:
            self.run_epoch(on_progress)
        return self

    def run_epoch(self, on_progress: ProgressCallback = lambda _: None) -> None:
        """Train once over the data, and score on dev."""
        epoch = len(self.history)
        generator = np.random.default_rng([self.settings.seed, epoch])
        processes = self.processes
        torch.manual_seed(int(generator.integers(2**62)) + processes.index)
        batches = processes.own_share(self._epochs.batches(epoch, generator, processes.count))
        total_loss = 0.0
        self.network.train()
        for index, batch in enumerate(batches):
            done = (epoch + (index + 0.5) / len(batches)) / self.corpus.epochs
            total_loss += self._step(batch, done)
            on_progress(Progress(done, epoch + 1, self.corpus.epochs))

        if not self.settings.average_decay:
            self._move_average(1)
        for kept, now in zip(self.average.buffers(), self.network.buffers(), strict=True):
            kept.copy_(now)
        report, candidate = None, self._candidate()
        if dev := self.corpus.dev:
            with mixed_precision(processes.device, self.settings.mixed_precision):
                report = evaluate(dev, self.tagger(candidate).tag_many(dev))
        n_tokens = sum(len(example) for batch in batches for example in batch)
        loss = processes.total(total_loss) / processes.total(n_tokens)
        self.history.append(
            {"epoch": epoch + 1, "steps": self.steps, "loss": loss, "dev_f1": report and report.f1}
        )
        if is_best := self.best_epoch == epoch + 1:
            self.best.load_state_dict(candidate.state_dict())
        done = 1.0 if self.is_finished else (epoch + 1) / self.corpus.epochs
        on_progress(Progress(done, epoch + 1, self.corpus.epochs, loss, report, is_best))

    def _candidate(self) -> Network:
        """(1 - s) average + s old weights, which forgets less (Wortsman et al. 2022)"""
        if self._old is None:
            return self.average
        mixed = copy.deepcopy(self.average)
        for weight, old in zip(mixed.parameters(), self._old.parameters(), strict=True):
            weight.lerp_(old, self.settings.old_weights_share)
        return mixed

    def _step(self, examples: Sequence[Example], done: float) -> float:
        settings, accelerator = self.settings, self.processes.accelerator
        self.network.begin_step(layers_of(examples, self.corpus.n_layers), done)
        loss = self._loss(examples)
        if not math.isfinite(value := loss.item()):
            raise LaminerError("Training diverged. Lower it with --set learning_rate=0.001.")
        size = (settings.batch_sentences or self.corpus.batch_tokens) / self.processes.count
        accelerator.backward(loss / size)
        if settings.max_gradient_norm:
            accelerator.clip_grad_norm_(self._weights, settings.max_gradient_norm)
        share = share_of_peak(settings, done, self.history)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * share
        self._stepper.step()
        self._stepper.zero_grad()

        self.steps += 1
        decay = min(settings.average_decay, self.steps / (self.steps + 9))
        if decay:
            self._move_average(1 - decay)
        return value

    @torch.no_grad()
    def _move_average(self, share: float) -> None:
        for mean, weight in zip(self._means, self._weights, strict=True):
            mean.lerp_(weight, share)

    def _loss(self, examples: Sequence[Example]) -> Tensor:
        tags = self.corpus.tags
        inputs = self.collator.collate(
            self.network, [e.passage for e in examples], self._window_settings
        )
        allowed = np.concatenate([e.allowed_tags(tags, self.corpus.n_layers) for e in examples])
        lengths = chain_lengths(examples, allowed[..., tags.openers], self._window_settings)
        return self._objective(inputs, allowed, lengths)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Tensors and JSON from which `restore` continues exactly."""
        tensors = {
            f"{role}/{name}": tensor
            for role in _ROLES
            for name, tensor in getattr(self, role).state_dict().items()
        }
        return tensors | moments(self._optimizer), {"steps": self.steps, "history": self.history}

    def restore(self, tensors: dict[str, Tensor], progress: dict[str, Any]) -> None:
        tensors = dict(tensors)
        for role in _ROLES:
            network = getattr(self, role)
            network.load_state_dict({k: tensors.pop(f"{role}/{k}") for k in network.state_dict()})
        load_moments(self._optimizer, tensors)
        self.steps, self.history = progress["steps"], progress["history"]
