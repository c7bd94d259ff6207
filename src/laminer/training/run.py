"""One training run, from its inputs to a model folder."""

import hashlib
from importlib.metadata import version
from typing import Any

import torch

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.reports.progress import TrainingProgress
from laminer.settings.presets import Settings
from laminer.tagging.folder import ModelFolder
from laminer.tagging.runtime import OnnxScorer
from laminer.training.corpus import Corpus, prepare_corpus
from laminer.training.export import check_export
from laminer.training.loop import Trainer
from laminer.training.model_files import model_files
from laminer.training.network_scorer import NetworkScorer
from laminer.training.workspace import Workspace, digest_documents


def run_training(
    training: list[Document],
    dev: list[Document] | None,
    output: PathLike,
    preset: str,
    settings: Settings,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    progress: bool,
) -> None:
    torch_device = _usable_device(device)
    workspace = Workspace(output, resume=resume, overwrite=overwrite)
    # Seeding must not disturb the random numbers of the program that calls this.
    with workspace.claimed(), torch.random.fork_rng(devices=[]):
        corpus = prepare_corpus(training, dev, settings)
        trainer = Trainer(corpus, settings, torch_device)
        identity = _identity(corpus, preset, settings)
        if checkpoint := workspace.load_checkpoint(identity):
            trainer.restore(*checkpoint)

        with TrainingProgress(corpus.epochs, len(trainer.history), visible=progress) as shown:
            for epoch in range(len(trainer.history) + 1, corpus.epochs + 1):
                report = trainer.run_epoch(shown.step)
                workspace.save_checkpoint(identity, *trainer.state())
                shown.epoch(epoch, trainer.history[-1]["loss"], report, trainer.best_epoch == epoch)

        workspace.stage(model_files(trainer, preset))
        staged = ModelFolder.open(workspace.staging)
        check_export(
            NetworkScorer(trainer.best, trainer.features),
            OnnxScorer(staged, threads=2, device="cpu"),  # one thread would hide a race
            corpus.dev or corpus.training,
            corpus.rule,
        )
        workspace.publish()
        shown.finish(str(output), trainer.best_epoch, staged.manifest.dev_scores)


def _usable_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).split("\n")[0].split(". ")[0]
        raise LaminerError(
            f"Cannot train on the device {name!r} ({cause}). Choose cpu, or cuda or mps with a "
            "PyTorch built for it."
        ) from None
    return device


def _identity(corpus: Corpus, preset: str, settings: Settings) -> dict[str, Any]:
    """All that must be unchanged for a run to resume. Keys with a space hold digests."""
    vectors = hashlib.sha256()
    for _, array in sorted(corpus.vocabulary.vectors.arrays.items()):
        vectors.update(array.tobytes())
    return settings.model_dump(exclude={"vectors"}) | {
        "preset": preset,
        "version": version("laminer"),
        "training data": digest_documents(corpus.training),
        "dev data": digest_documents(corpus.dev),
        "word vectors": vectors.hexdigest(),
    }
