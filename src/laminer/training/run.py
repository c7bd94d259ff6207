"""One training run, from its inputs to a model folder."""

import copy
import dataclasses
import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from laminer.errors import LaminerError, PathLike
from laminer.layers.encoders import Encoder, load_encoder
from laminer.reports.progress import Progress, ProgressOption, reporting, show_outcome, with_bar
from laminer.settings.presets import Settings
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.tagger import Tagger
from laminer.training.data.training_data import TrainingData
from laminer.training.export.graphs import export_encoder, export_graphs
from laminer.training.export.model_files import export_model
from laminer.training.loop.processes import Processes
from laminer.training.loop.trainer import Trainer
from laminer.training.workspace import Workspace, digest_documents

logger = logging.getLogger(__name__)


def run_training(
    prepare: Callable[[Settings], TrainingData],
    output: PathLike | None,
    preset: str,
    settings: Settings,
    *,
    device: str,
    resume: bool,
    overwrite: bool,
    progress: ProgressOption,
) -> Tagger:
    """`prepare` is called once the output is known to be free, as it may take long."""
    processes = Processes(device)
    if processes.count > 1 and settings.has_model_per_corpus:
        raise LaminerError(f"{preset}'s models take turns, so it trains in one process only.")
    if processes.count > 1 and output is None:
        raise LaminerError("Several processes need an `output` folder to share.")
    progress = processes.is_first and progress
    workspace = None
    if output is not None and processes.is_first:
        workspace = Workspace(output, resume=resume, overwrite=overwrite)
    claim = workspace.claimed() if workspace else nullcontext()
    # Seeding must not disturb the random numbers of the program that calls this.
    with claim if processes.is_first else _silence(), torch.random.fork_rng([]):
        trainer = _make_trainer(prepare, settings, processes)
        _fit(trainer, preset, workspace, progress)
        if processes.is_first:
            model = export_model(trainer, preset)
            if workspace:
                workspace.publish(model.contents())
            if progress is True:
                start = trainer.data.start
                kept = start.summary(model.manifest.labels) if start else ""
                show_outcome(output, trainer.best_epoch, model.manifest.dev_scores, kept)
        processes.accelerator.wait_for_everyone()
    return tagger_of(model if output is None else ModelFolder.open(Path(output)))


def _make_trainer(
    prepare: Callable[[Settings], TrainingData], settings: Settings, processes: Processes
) -> Trainer:
    if processes.count > 1:
        logger.info(f"Training in {processes.count} processes.")
    encoder = load_encoder(settings)
    if encoder is not None and not encoder.is_known_to_export:
        _try_export(encoder, settings.encoder)
    # The first process fills any cache, and the others then find it full.
    with processes.accelerator.main_process_first():
        data = prepare(settings)
    if data.start is None:
        _announce_substitutes(settings)
    return Trainer(data, settings, processes, encoder)


def _fit(
    trainer: Trainer, preset: str, workspace: Workspace | None, progress: ProgressOption
) -> None:
    """From the workspace's checkpoint, if it has one, and with a new one after each epoch."""
    identity = _identity(trainer, preset)
    if checkpoint := trainer.processes.from_first(
        workspace and workspace.load_checkpoint(identity)
    ):
        trainer.restore(*checkpoint)
    _try_own_components(trainer)
    _encode_once(trainer, progress is True)
    with reporting(progress) as report:

        def on_progress(now: Progress) -> None:
            if workspace and now.loss is not None:
                workspace.save_checkpoint(identity, *trainer.state())
            report(now)

        trainer.fit(on_progress)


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


def _announce_substitutes(settings: Settings) -> None:
    chose_vectors = settings.vectors is not None and "vectors" in settings.model_fields_set
    if (published := settings.paper_vectors) and not chose_vectors:
        logger.info(f"The paper uses {published}; without --vectors, the bundled ones stand in.")
    if (published := settings.paper_encoder) and "encoder" not in settings.model_fields_set:
        logger.info(f"The paper uses {published}; without --encoder, {settings.encoder} stands in.")


def _try_export(encoder: Encoder, name: str) -> None:
    """A failure after training would lose the run."""
    try:
        export_encoder(encoder)
    except LaminerError as error:
        raise LaminerError(f"Cannot use the encoder {name}. {error}") from error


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
    corpus, settings, data = trainer.corpus, trainer.settings, trainer.data
    vectors = hashlib.sha256()
    for _, array in sorted(corpus.vocabulary.vectors.arrays.items()):
        vectors.update(array.tobytes())
    return settings.model_dump(exclude={"vectors", "encoder", "encoder_cache_gb", "lexicon"}) | {
        "preset": preset,
        "version": version("laminer"),
        "training data": digest_documents(corpus.training),
        "dev data": digest_documents(corpus.dev),
        "teacher's labels": digest_documents(data.teacher_texts),
        "phrase lists": _digest(data.lexicon and dataclasses.astuple(data.lexicon)),
        "model for --from": _digest(data.start and data.start.folder.manifest.checksums),
        "language model": trainer.encoder_digest,
        "word vectors": vectors.hexdigest(),
    }


def _digest(value: object) -> str | None:
    return None if value is None else hashlib.sha256(ascii(value).encode()).hexdigest()
