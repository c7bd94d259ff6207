"""One training run, from its inputs to a model folder."""

import copy
import hashlib
import logging
from importlib.metadata import version
from typing import Any

import torch

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike
from laminer.layers.encoders import load_encoder
from laminer.reports.progress import TrainingProgress, with_bar
from laminer.settings.presets import MultiContextSettings, PaperSettings, Settings
from laminer.tagging.folder import ModelFolder
from laminer.tagging.runtime import OnnxScorer
from laminer.training.corpus import Corpus, prepare_corpus
from laminer.training.export import check_export, export_graphs
from laminer.training.loop import Trainer
from laminer.training.model_files import model_files
from laminer.training.workspace import Workspace, digest_documents

logger = logging.getLogger(__name__)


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
        _announce_substitutes(preset, settings)
        encoder = load_encoder(settings)
        corpus = prepare_corpus(training, dev, settings)
        trainer = Trainer(corpus, settings, torch_device, encoder)
        identity = _identity(corpus, preset, settings) | {"language model": trainer.encoder_digest}
        if checkpoint := workspace.load_checkpoint(identity):
            trainer.restore(*checkpoint)

        _try_own_components(trainer)
        _encode_once(trainer, progress)
        with TrainingProgress(corpus.epochs, len(trainer.history), visible=progress) as shown:
            for epoch in range(len(trainer.history) + 1, corpus.epochs + 1):
                report = trainer.run_epoch(shown.step)
                workspace.save_checkpoint(identity, *trainer.state())
                shown.epoch(epoch, trainer.history[-1]["loss"], report, trainer.best_epoch == epoch)

        workspace.stage(model_files(trainer, preset))
        staged = ModelFolder.open(workspace.staging)
        check_export(
            trainer.feeder.scorer(trainer.best),
            OnnxScorer(staged, threads=2, device="cpu"),  # one thread would hide a race
            corpus.dev or corpus.training,
            corpus.rule,
            trainer.best.reading,
        )
        workspace.publish()
        shown.finish(str(output), trainer.best_epoch, staged.manifest.dev_scores)


def _announce_substitutes(preset: str, settings: Settings) -> None:
    if isinstance(settings, PaperSettings) and settings.vectors is None:
        published = "GloVe" if preset == "amff" else "SENNA"
        logger.info(f"The paper uses {published}; without --vectors, the bundled ones stand in.")
    if isinstance(settings, MultiContextSettings) and "encoder" not in settings.model_fields_set:
        logger.info(f"The paper uses ELMo; without --encoder, {settings.encoder} stands in.")


def _try_own_components(trainer: Trainer) -> None:
    """A user's code may not fit or not export, which should show before any time is spent."""
    if own := [name for name in getattr(trainer.settings, "components", []) if ":" in name]:
        network, encoder = copy.deepcopy((trainer.average, trainer.encoder))
        try:
            export_graphs(network.cpu(), trainer.corpus.vocabulary, encoder and encoder.cpu())
        except (RuntimeError, LaminerError) as error:
            raise LaminerError(f"Check the widths and code of {', '.join(own)}. {error}") from error


def _encode_once(trainer: Trainer, progress: bool) -> None:
    """Fill the cache of a frozen language model under a bar of its own, as it takes the longest."""
    if (frozen := trainer.feeder.frozen) is not None and trainer.settings.encoder_cache_gb:
        passages = [example.passage for example in trainer.corpus.examples]
        for passage in with_bar(passages, "Running the language model", visible=progress):
            frozen(passage)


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
    return settings.model_dump(exclude={"vectors", "encoder", "encoder_cache_gb"}) | {
        "preset": preset,
        "version": version("laminer"),
        "training data": digest_documents(corpus.training),
        "dev data": digest_documents(corpus.dev),
        "word vectors": vectors.hexdigest(),
    }
