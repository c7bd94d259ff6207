"""One training run, from its inputs to a model folder."""

import copy
import dataclasses
import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import torch

from laminer.errors import LaminerError, PathLike
from laminer.layers.encoders import load_encoder
from laminer.reports.progress import TrainingProgress, with_bar
from laminer.settings.baselines import CollaboNetSettings
from laminer.settings.presets import MultiContextSettings, PaperSettings, Settings
from laminer.training.data.training_data import TrainingData
from laminer.training.export.graphs import export_graphs
from laminer.training.export.model_files import stage_model
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer
from laminer.training.workspace import Workspace, digest_documents

logger = logging.getLogger(__name__)

_PUBLISHED_VECTORS = {
    "amff": "GloVe",
    "contextual-strings": "GloVe",
    "neural-ner": "skip-n-gram vectors",
    "collabonet": "vectors from PubMed",
}


def run_training(
    prepare: Callable[[Settings], TrainingData],
    output: PathLike,
    preset: str,
    settings: Settings,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    progress: bool,
    is_temporary: bool = False,
) -> None:
    """`prepare` is called once the output is known to be free, as it may take long."""
    processes = Processes(device)
    if processes.count > 1 and isinstance(settings, CollaboNetSettings):
        raise LaminerError("collabonet's models take turns, so it trains in one process only.")
    progress &= processes.is_first
    workspace = Workspace(output, resume=resume, overwrite=overwrite)
    # Seeding must not disturb the random numbers of the program that calls this.
    with workspace.claimed() if processes.is_first else _silence(), torch.random.fork_rng([]):
        if processes.count > 1:
            logger.info(f"Training in {processes.count} processes.")
        encoder = load_encoder(settings)
        # The first process fills any cache, and the others then find it full.
        with processes.accelerator.main_process_first():
            material = prepare(settings)
        if material.start is None:
            _announce_substitutes(preset, settings)
        trainer = Trainer(material, settings, processes, encoder)
        identity = _identity(trainer, preset)
        checkpoint = workspace.load_checkpoint(identity) if processes.is_first else None
        if checkpoint := processes.from_first(checkpoint):
            trainer.restore(*checkpoint)

        _try_own_components(trainer)
        _encode_once(trainer, progress)
        epochs = trainer.corpus.epochs
        with TrainingProgress(epochs, len(trainer.history), visible=progress) as shown:
            while not trainer.is_finished:
                report = trainer.run_epoch(shown.step)
                epoch = len(trainer.history)
                if processes.is_first:
                    workspace.save_checkpoint(identity, *trainer.state())
                shown.epoch(epoch, trainer.history[-1]["loss"], report, trainer.best_epoch == epoch)

        if processes.is_first:
            manifest = stage_model(trainer, preset, workspace)
            workspace.publish()
            place = None if is_temporary else str(output)
            shown.finish(place, trainer.best_epoch, manifest.dev_scores)
        processes.accelerator.wait_for_everyone()


@contextmanager
def _silence() -> Iterator[None]:
    """The first process says all that the others would."""
    package = logging.getLogger("laminer")
    level = package.level
    package.setLevel(logging.ERROR)
    try:
        yield
    finally:
        package.setLevel(level)


def _announce_substitutes(preset: str, settings: Settings) -> None:
    if isinstance(settings, PaperSettings) and settings.vectors is None:
        published = _PUBLISHED_VECTORS.get(preset, "SENNA")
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
    if (frozen := trainer.collator.frozen) is not None and trainer.settings.encoder_cache_gb:
        passages = trainer.processes.own_share([e.passage for e in trainer.corpus.examples])
        for passage in with_bar(passages, "Running the language model", visible=progress):
            frozen(passage)


def _identity(trainer: Trainer, preset: str) -> dict[str, Any]:
    """All that must be unchanged for a run to resume. Keys with a space hold digests."""
    corpus, settings, material = trainer.corpus, trainer.settings, trainer.material
    vectors = hashlib.sha256()
    for _, array in sorted(corpus.vocabulary.vectors.arrays.items()):
        vectors.update(array.tobytes())
    return settings.model_dump(exclude={"vectors", "encoder", "encoder_cache_gb", "lexicon"}) | {
        "preset": preset,
        "version": version("laminer"),
        "training data": digest_documents(corpus.training),
        "dev data": digest_documents(corpus.dev),
        "teacher's labels": digest_documents(material.teacher_texts),
        "phrase lists": _digest(material.lexicon and dataclasses.astuple(material.lexicon)),
        "model for --from": _digest(material.start and material.start.folder.manifest.checksums),
        "language model": trainer.encoder_digest,
        "word vectors": vectors.hexdigest(),
    }


def _digest(value: object) -> str | None:
    return None if value is None else hashlib.sha256(ascii(value).encode()).hexdigest()
