"""The training loop, the same for every architecture."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

from laminer.analysis.scores import Report, evaluate
from laminer.errors import LaminerError
from laminer.features.batches import make_batch
from laminer.features.passages import batched
from laminer.features.word_cache import WordCache
from laminer.layers.crf import token_loss
from laminer.models import build_network
from laminer.settings.presets import Settings
from laminer.tagging.runtime import CACHED_WORDS
from laminer.tagging.tagger import Tagger
from laminer.training.augmentation import Augmenter
from laminer.training.corpus import Corpus
from laminer.training.examples import Example
from laminer.training.network_scorer import NetworkScorer, to_tensors


class Trainer:
    """Trains a network epoch by epoch, keeping a moving average of it and the best such average.

    Each epoch draws its randomness from (seed, epoch), so a resumed run needs no generator state.
    """

    def __init__(self, corpus: Corpus, settings: Settings, device: torch.device) -> None:
        self.corpus, self.settings, self.device = corpus, settings, device
        torch.manual_seed(settings.seed)
        network = build_network(settings, corpus.vocabulary, corpus.tags, corpus.n_layers)
        self.network = network.to(device)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.best = copy.deepcopy(self.average)
        self.features = WordCache(corpus.vocabulary.encode, CACHED_WORDS)
        self.steps = 0
        self.history: list[dict[str, Any]] = []  # an entry per finished epoch

        self._augment = Augmenter(corpus.examples, settings)
        self._optimizer = torch.optim.AdamW(
            self.network.parameters(),
            betas=(0.9, 0.98),
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self._accelerator = Accelerator(device_placement=False)
        self._prepared, self._stepper = self._accelerator.prepare(self.network, self._optimizer)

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
        # A batch closes once it reaches its budget, so it overshoots by half an example.
        overshoot = sum(len(e) ** 2 for e in examples) // (2 * sum(map(len, examples)))
        batches = list(batched(examples, len, max(self.corpus.batch_tokens - overshoot, 1)))
        total_loss = 0.0
        self.network.train()
        for index, batch in enumerate(batches):
            done = (epoch + (index + 0.5) / len(batches)) / self.corpus.epochs
            total_loss += self._step(batch, done)
            on_step(done)

        report = None
        if dev := self.corpus.dev:
            scorer = NetworkScorer(self.average, self.features)
            tagger = Tagger(self.corpus.rule, scorer, self.average.crf.decoder())
            report = evaluate(dev, tagger.tag_many(dev))
        loss = total_loss / sum(map(len, examples))
        self.history.append({"epoch": epoch + 1, "loss": loss, "dev_f1": report and report.f1})
        if self.best_epoch == epoch + 1:
            self.best.load_state_dict(self.average.state_dict())
        return report

    def _step(self, examples: Sequence[Example], done: float) -> float:
        settings = self.settings
        loss = self._loss(examples)
        if not loss.isfinite():
            raise LaminerError("Training diverged. Lower it with --set learning_rate=0.001.")
        self._accelerator.backward(loss / self.corpus.batch_tokens)
        self._accelerator.clip_grad_norm_(self.network.parameters(), settings.max_gradient_norm)
        # Linear warm-up, then linear decay to zero.
        warmup = settings.warmup_share
        rate = done / warmup if done < warmup else (1 - done) / (1 - warmup)
        for group in self._optimizer.param_groups:
            group["lr"] = settings.learning_rate * rate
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
        batch = make_batch([e.passage for e in examples], self.features, self.settings.row_tokens)
        allowed = np.concatenate([e.allowed_tags(tags, self.corpus.n_layers) for e in examples])
        # A chain is a row, joined to the next where an entity goes across. Within it the model has
        # to learn that sentences end entities, since in raw text their ends are only guessed.
        can_start = np.all(allowed[batch.row_starts][..., tags.openers].any(axis=2), axis=1)
        lengths = np.diff(np.array(batch.row_starts)[can_start], append=len(allowed))

        targets = to_tensors({"allowed": allowed, "lengths": lengths}, self.device)
        emissions, auxiliary = self._prepared(
            to_tensors(batch.words, self.device), to_tensors(batch.tokens, self.device)
        )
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
