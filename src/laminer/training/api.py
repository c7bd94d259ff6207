"""From annotated documents to a model folder. Importing this file does not import PyTorch."""

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from laminer.documents import Document
from laminer.errors import LaminerError, PathLike, needs_extra
from laminer.formats import as_items, read_annotated
from laminer.formats.labels import check_declared_paths
from laminer.formats.options import Declared, DocumentUnit, ReadOptions
from laminer.settings import with_named
from laminer.store.folder import ModelFolder
from laminer.tagging.loading import tagger_of
from laminer.tagging.tagger import Tagger
from laminer.training.warm_start.inheritance import settings_from

Data = PathLike | Iterable[PathLike | Document]


def train(
    data: Data,
    *,
    dev: Data | None = None,
    output: PathLike | None = None,
    preset: str | None = None,
    start_from: PathLike | None = None,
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
    progress: bool = True,
) -> Tagger:
    """Train a model, save it in the folder `output` if one is given, and return it loaded.

    `data` and `dev` are each a path, or several paths or documents. Without `dev`, part of `data`
    is held out. The preset is "fast" by default. Its settings are replaced by those of the TOML
    file `config`, then by `settings`, then by `vectors`, `encoder`, `epochs` and `seed`.
    `start_from` names a model to go on from, and `lexicon` phrase lists to use as evidence.
    Files are read as by `read`; `annotates` may map each partly labelled path to its labels.
    """
    overrides = with_named(
        settings,
        vectors=vectors and os.fspath(vectors),
        encoder=encoder and os.fspath(encoder),
        lexicon=lexicon and [os.fspath(path) for path in as_items(lexicon)],
        epochs=epochs,
        seed=seed,
    )
    old = None if start_from is None else ModelFolder.open(start_from)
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
    training, held_out = _read_and_check(data, dev, options)
    with needs_extra("train" if resolved.encoder == "none" else "transformers"):
        from laminer.training.data.training_data import prepare_data
        from laminer.training.run import run_training

    is_temporary = output is None
    with ExitStack() as stack:
        if is_temporary and int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise LaminerError("Several processes need an `output` folder to share.")
        if output is None:
            output = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
        run_training(
            partial(prepare_data, training, held_out, old=old),
            output,
            preset,
            resolved,
            device=device,
            resume=resume,
            overwrite=overwrite,
            progress=progress,
            is_temporary=is_temporary,
        )
        folder = ModelFolder.open(Path(output))
        return tagger_of(folder.in_memory() if is_temporary else folder)


def _read_and_check(
    data: Data, dev: Data | None, options: ReadOptions
) -> tuple[list[Document], list[Document] | None]:
    from laminer.analysis.checks import announce_checks

    items, dev_items = as_items(data), [] if dev is None else as_items(dev)
    check_declared_paths(options, [i for i in items + dev_items if not isinstance(i, Document)])
    training: list[Document] = []
    corpora: dict[str, list[Document]] = {}
    for name, group in groupby(items, lambda i: "Documents" if isinstance(i, Document) else str(i)):
        found = read_annotated(group, options)
        corpora.setdefault(name, []).extend(found)
        training += found
    held_out = read_annotated(dev_items, options)
    if os.environ.get("RANK", "0") == "0":  # of several processes, the first speaks
        announce_checks(corpora, held_out)
    return training, None if dev is None else held_out
