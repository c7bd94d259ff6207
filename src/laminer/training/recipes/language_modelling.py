"""Training two language models to predict the next and the previous character."""

import hashlib
import json
import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.features.encoder_text import spell_sentence
from laminer.features.passages import Passage
from laminer.layers.encoders.character_lm import CharacterLM
from laminer.layers.encoders.character_lm_files import DESCRIPTION, DIRECTIONS, WEIGHTS
from laminer.layers.tensors import stored_tensors
from laminer.reports.progress import Progress, ProgressOption, reporting
from laminer.settings.pretraining import PretrainSettings
from laminer.text.tokens import TokenizerSettings, tokenize
from laminer.training.loop.optimizer import load_moments, moments
from laminer.training.loop.processes import Processes
from laminer.training.workspace import Workspace

logger = logging.getLogger(__name__)

_MIN_CHARACTERS = 2000
_MAX_ALPHABET = 8000
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.05, 200_000
_WARMUP_SHARE = 0.02


class _Predictor(CharacterLM):
    def __init__(self, n_characters: int, settings: PretrainSettings) -> None:
        super().__init__(
            n_characters=n_characters,
            character_width=settings.character_width,
            width=settings.width,
            n_layers=settings.n_layers,
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.decoder = nn.Linear(self.width, n_characters)

    def losses(self, columns: Tensor, n_steps: int) -> Iterator[Tensor]:
        """Per stretch of `columns` [characters, sequences]; its state goes on, its gradient not."""
        state = None
        for first in range(0, len(columns) - 1, n_steps):
            stretch = columns[first : first + n_steps + 1].long()
            outputs, state = self(stretch[:-1], state)
            state = tuple(part.detach() for part in state)
            scores = self.decoder(self.dropout(outputs))
            yield nn.functional.cross_entropy(scores.flatten(0, 1), stretch[1:].flatten())


def run_pretraining(
    documents: Sequence[Document],
    output: PathLike,
    settings: PretrainSettings,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    progress: ProgressOption,
) -> None:
    processes = Processes(device)
    if processes.count > 1:
        raise LaminerError("pretrain runs in one process. Start it without a launcher.")
    workspace = Workspace(output, resume=resume, overwrite=overwrite, manifest=DESCRIPTION)
    with workspace.claimed(), torch.random.fork_rng([]):
        alphabet, ids = _characters(documents, settings.seed)
        n_held_out = min(int(_HELD_OUT_SHARE * len(ids)), _MAX_HELD_OUT)
        training, held_out = ids.to(processes.device).tensor_split([len(ids) - n_held_out])
        torch.manual_seed(settings.seed)
        predictors = [_Predictor(1 + len(alphabet), settings) for _ in DIRECTIONS]
        both = nn.ModuleList(predictors).to(processes.device)
        optimizer = torch.optim.AdamW(both.parameters(), betas=(0.9, 0.98))
        identity = settings.model_dump() | {
            "training text": hashlib.sha256(ids.numpy().data).hexdigest()
        }
        history: list[float] = []
        if checkpoint := workspace.load_checkpoint(identity):
            tensors, history = checkpoint[0], checkpoint[1]["history"]
            both.load_state_dict({name: tensors.pop(name) for name in both.state_dict()})
            load_moments(optimizer, tensors)

        with reporting(progress) as report:
            for epoch in range(len(history), settings.epochs):
                generator = np.random.default_rng([settings.seed, epoch])
                torch.manual_seed(int(generator.integers(2**62)))
                both.train()
                shifted = training.roll(int(generator.integers(len(training))))
                for loss, share in _losses(predictors, shifted, settings):
                    done = (epoch + share) / settings.epochs
                    rate = settings.learning_rate * min(done / _WARMUP_SHARE, 1 - done)
                    _step(optimizer, loss, rate)
                    report(Progress(done, epoch + 1, settings.epochs))
                both.eval()
                with torch.no_grad():
                    losses = [loss.item() for loss, _ in _losses(predictors, held_out, settings)]
                history.append(float(np.mean(losses)))
                tensors = both.state_dict() | moments(optimizer)
                workspace.save_checkpoint(identity, tensors, {"history": history})
                report(
                    Progress((epoch + 1) / settings.epochs, epoch + 1, settings.epochs, history[-1])
                )

        workspace.publish(_files(predictors, alphabet, settings, history))
    bits = history[-1] / math.log(2)
    logger.info(f"Saved to {output}: {bits:.2f} bits a character on held-out text.")


def _characters(documents: Sequence[Document], seed: int) -> tuple[dict[str, int], Tensor]:
    """The text as tagging will spell it, a sentence a line, as ids. 0 is any rare character."""
    lines = []
    for index in np.random.default_rng(seed).permutation(len(documents)):
        passage = Passage.of(tokenize(documents[index], TokenizerSettings()))
        for start, end in pairwise([*passage.sentence_starts, len(passage)]):
            # A space at each end, as either direction takes a word's vector from the one after it
            lines.append(f" {' '.join(spell_sentence(passage.words[start:end]))} \n")
    text = "".join(lines)
    if len(text) < _MIN_CHARACTERS:
        raise LaminerError(
            f"{len(text):,} characters are too few for a language model. Give it millions."
        )
    common = sorted(c for c, n in Counter(text).most_common(_MAX_ALPHABET) if n > 1)
    table = np.zeros(0x110000, np.int16)
    table[[ord(character) for character in common]] = np.arange(1, 1 + len(common))
    ids = table[np.frombuffer(text.encode("utf-32-le"), np.uint32)]
    return {character: index for index, character in enumerate(common, 1)}, torch.from_numpy(ids)


def _losses(
    predictors: Sequence[_Predictor], ids: Tensor, settings: PretrainSettings
) -> Iterator[tuple[Tensor, float]]:
    """Each step's mean loss over both directions, and the share of `ids` read by its middle."""
    n_steps = settings.sequence_characters
    n_sequences = max(min(settings.batch_sequences, len(ids) // n_steps), 1)
    columns = ids[: len(ids) - len(ids) % n_sequences].view(n_sequences, -1).T
    ahead, back = (
        p.losses(c, n_steps) for p, c in zip(predictors, (columns, columns.flip(0)), strict=True)
    )
    n_stretches = math.ceil((len(columns) - 1) / n_steps)
    for index, pair in enumerate(zip(ahead, back, strict=True)):
        yield (pair[0] + pair[1]) / 2, (index + 0.5) / n_stretches


def _step(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    if not loss.isfinite():
        raise LaminerError("Training diverged. Lower it with --set learning_rate=0.001.")
    (group,) = optimizer.param_groups
    group["lr"] = rate
    loss.backward()
    nn.utils.clip_grad_norm_(group["params"], 0.25)
    optimizer.step()
    optimizer.zero_grad()


def _files(
    predictors: Sequence[_Predictor],
    alphabet: dict[str, int],
    settings: PretrainSettings,
    history: list[float],
) -> dict[str, bytes]:
    text: dict[str, Any] = {d: {"characters": alphabet, "opening": "\n "} for d in DIRECTIONS}
    description = {
        "format_version": 1,
        "laminer_version": version("laminer"),
        "settings": settings.model_dump(),
        "held_out_losses": history,
        "text": {"kind": "characters"} | text,
    }
    weights = {
        f"{direction}.{name}": tensor
        for direction, predictor in zip(DIRECTIONS, predictors, strict=True)
        for name, tensor in predictor.state_dict().items()
    }
    return {
        DESCRIPTION: json.dumps(description, indent=1).encode(),
        WEIGHTS: stored_tensors(weights),
    }
