"""From annotated documents to a model folder. Importing this file does not import PyTorch."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, needs_extra
from laminer.formats import as_items, read_annotated
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import Declared, DocumentUnit, ReadOptions
from laminer.formats.pools import read_pool, without
from laminer.formats.reading import is_path
from laminer.reports.progress import ProgressOption
from laminer.settings import with_named
from laminer.settings.presets import Settings
from laminer.tagging.options import Rules, TagOptions
from laminer.tagging.tagger import Tagger
from laminer.training.warm_start.base import default_start
from laminer.training.warm_start.inheritance import open_old_model, settings_from

Data = PathLike | Iterable[Any]  # paths, documents, or annotations in a shape of `as_documents`


def train(
    data: Data = (),
    *,
    dev: Data | None = None,
    unlabelled: Data | None = None,
    phrases: Rules | None = None,
    patterns: Rules | None = None,
    output: PathLike | None = None,
    preset: str | None = None,
    start_from: PathLike | None = None,
    revision: str | None = None,
    lexicon: PathLike | Iterable[PathLike] | None = None,
    vectors: PathLike | None = None,
    encoder: PathLike | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    resume: bool = False,
    overwrite: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    documents: DocumentUnit | None = None,
    column: str | None = None,
    layer: str | None = None,
    tag_names: Sequence[str] | None = None,
    annotator: str | int | None = None,
    skip_empty: bool = False,
    rename: Mapping[str, str] | None = None,
    drop: Collection[str] = (),
    annotates: Declared | None = None,
    progress: ProgressOption = True,
) -> Tagger:
    """Train a model and return it loaded.

    The preset's settings are replaced by those of `config`, then by `settings`, and then by
    `lexicon`, `vectors`, `encoder`, `epochs` and `seed`. The arguments from `format` to `annotates`
    say how files are read, as in `read`. They describe `unlabelled` only if there is no `data`.

    Args:
        data: A path, or a list of paths and annotated texts. An annotated text is a `Document`, a
            pair such as `("Oslo won.", {"entities": [(0, 4, "LOC")]})`, a spaCy `Doc`, or a dict.
        dev: The data that chooses the best epoch. By default a tenth of `data` is held out.
        unlabelled: Paths or documents without labels, which a teacher or the rules then label.
        phrases: Maps phrases to labels. Their matches in `unlabelled` are examples, so that `data`
            may be left out.
        patterns: Likewise for regular expressions.
        output: The folder to make. Without one the model is in memory until `Tagger.save`.
        preset: The architecture and its default settings.
        start_from: A model to fine-tune, or "none". By default, a small English data set starts
            from the bundled "english-base".
        revision: The branch, tag or commit of `start_from` on the Hugging Face hub.
        lexicon: Phrase lists that the network takes as evidence.
        vectors: A file or folder of word vectors, an encoder's name, or "none".
        encoder: A language model: a Hugging Face name, a folder, or "none".
        epochs: The number of passes over the data.
        seed: The same seed gives the same model on the same machine.
        config: A TOML file of settings.
        settings: Single settings by name.
        device: "cpu", "cuda" or "mps".
        resume: Continue an interrupted run into `output`.
        overwrite: Replace a model that is in `output`.
        progress: Whether to show progress on standard error, or a function to call with each
            `Progress` instead.
    """
    overrides = with_named(
        settings,
        vectors=vectors and os.fspath(vectors),
        encoder=encoder and os.fspath(encoder),
        lexicon=lexicon and [os.fspath(path) for path in as_items(lexicon)],
        epochs=epochs,
        seed=seed,
    )
    old = open_old_model(start_from, revision)
    preset, resolved = settings_from(old, preset, config, overrides)
    options = ReadOptions(
        format=format,
        encoding=encoding,
        documents=documents,
        column=column,
        layer=layer,
        tag_names=tag_names,
        annotator=annotator,
        skip_empty=skip_empty,
        rename=rename,
        drop=drop,
        annotates=annotates,
    )
    rules = TagOptions().updated(with_named(None, phrases=phrases, patterns=patterns))
    items = as_items(data)
    _check_sources(bool(items), unlabelled is not None, bool(rules.recognizers), preset, resolved)
    training, held_out = _read_and_check(items, dev, options)
    texts: list[Document] = []
    if unlabelled is not None:
        reading = ReadOptions(encoding=encoding) if items else options
        texts = _new_texts(unlabelled, reading, [*training, *(held_out or ())])
    if start_from is None and (old := default_start(resolved, training, texts)):
        preset, resolved = settings_from(old, preset, config, overrides)
    has_encoder = (resolved.encoder, resolved.teacher_encoder) != ("none", "none")
    with needs_extra("transformers" if has_encoder else "train"):
        from laminer.training.data.training_data import prepare_data
        from laminer.training.run import run_training
        from laminer.training.semi_supervised.self_training import SelfTraining

    return run_training(
        SelfTraining(training, held_out, texts, rules, old, device, progress is True)
        if texts
        else partial(prepare_data, training, held_out, old=old),
        output,
        preset,
        resolved,
        device=device,
        resume=resume,
        overwrite=overwrite,
        progress=progress,
    )


def _check_sources(
    has_gold: bool, has_texts: bool, has_rules: bool, preset: str, settings: Settings
) -> None:
    if has_rules and not has_texts:
        raise LaminerError(
            "Phrases and patterns label raw text, so add --unlabelled. To give the network a list "
            "as evidence, use --lexicon."
        )
    if not has_gold and not has_rules:
        raise LaminerError(
            "There is nothing to learn from. Give annotated text, or --unlabelled text with "
            "--phrases or --patterns."
        )
    if has_texts and settings.has_model_per_corpus:
        raise LaminerError(f"{preset} cannot learn from --unlabelled text. Choose another preset.")
    if has_gold and has_texts and int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise LaminerError("The teacher for --unlabelled text trains in one process only.")
    if settings.teacher_encoder != "none" and not (has_gold and has_texts and preset == "fast"):
        raise LaminerError(
            "teacher_encoder needs the preset fast, annotated text and --unlabelled text."
        )


def _new_texts(unlabelled: Data, options: ReadOptions, annotated: list[Document]) -> list[Document]:
    """A text of the dev set would flatter the model."""
    texts = read_pool(as_items(unlabelled), replace(options, for_tagging=True))
    if not (new := without(texts, annotated)):
        raise LaminerError("The unlabelled text is empty, or is all in the annotated data.")
    return new


def _read_and_check(
    data: Data, dev: Data | None, options: ReadOptions
) -> tuple[list[Document], list[Document] | None]:
    from laminer.analysis.checks import announce_checks

    items, dev_items = as_items(data), [] if dev is None else as_items(dev)
    check_declared_paths(options, list(filter(is_path, items + dev_items)))
    training: list[Document] = []
    corpora: dict[str, list[Document]] = {}
    for name, group in groupby(items, lambda i: str(i) if is_path(i) else "Documents"):
        found = read_annotated(group, options)
        corpora.setdefault(name, []).extend(found)
        training += found
    held_out = read_annotated(dev_items, options)
    if os.environ.get("RANK", "0") == "0" and items:  # of several processes, the first speaks
        announce_checks(corpora, held_out)
    return training, None if dev is None else held_out
