"""Whether the exported graphs compute what the trained network does."""

from collections.abc import Sequence

import numpy as np

from laminer.backends import Backend, emissions_of
from laminer.documents import Document
from laminer.errors import LaminerError
from laminer.features.batches import WindowSettings
from laminer.features.passages import Passage, batched
from laminer.text.tokens import TokenizerSettings, tokenize

_TOLERANCE = 2e-3
_CHECKED_TOKENS = 4000


def sample_batches(
    documents: Sequence[Document], tokenizer: TokenizerSettings, window_settings: WindowSettings
) -> list[list[Passage]]:
    """The first few thousand tokens."""
    wholes = (Passage.of(tokenize(document, tokenizer)) for document in documents)
    passages = (
        whole.part(window.read_start, window.read_end)
        for whole in wholes
        for window in window_settings.passages(whole)
    )
    sample = next(batched(passages, len, _CHECKED_TOKENS), [])
    return list(batched(sample, len, window_settings.batch_tokens))


def check_export(trained: Backend, exported: Backend, batches: list[list[Passage]]) -> None:
    for batch in batches:
        expected = emissions_of(trained, batch)
        difference = np.abs(emissions_of(exported, batch) - expected).max()
        if not difference <= _TOLERANCE * max(1.0, np.abs(expected).max()):
            raise LaminerError(
                f"The exported model's tag scores differ from the trained network's by "
                f"{difference:.3g}, so it was not saved. Upgrade torch, onnxscript and "
                "onnxruntime, then repeat the command with --resume."
            )


def share_of_tags_changed(
    trained: Backend, rounded: Backend, batches: list[list[Passage]]
) -> float:
    """Of the tokens, those whose highest score belongs to another tag after rounding."""
    changed = [
        (emissions_of(trained, b).argmax(-1) != emissions_of(rounded, b).argmax(-1)).any(-1)
        for b in batches
    ]
    return float(np.concatenate(changed).mean())
