"""The bundled base model, and the runs that start from it without being asked."""

import logging
from collections.abc import Sequence
from itertools import islice

from laminer.documents import Document
from laminer.settings.presets import FastSettings, Settings
from laminer.store.catalogue import BASE_MODEL
from laminer.store.folder import ModelFolder

logger = logging.getLogger(__name__)

_MAX_WORDS = 100_000
_SAMPLED_WORDS = 20_000
# English has a fifth or more of these, and other languages a few in a hundred.
_ENGLISH = frozenset("the of and to is that for with it was on at by from this you my any".split())  # noqa: SIM905
_ENGLISH_SHARE = 0.05


def default_start(
    settings: Settings, gold: Sequence[Document], texts: Sequence[Document] = ()
) -> ModelFolder | None:
    """The base, for little English data and a network of the base's own shape."""
    if type(settings) is not FastSettings or settings.vectors or settings.encoder != "none":
        return None
    if settings.architecture_in(settings.model_dump()) != FastSettings.architecture_in(
        FastSettings().model_dump()
    ):
        return None
    if sum(len(document.text.split()) for document in gold) > _MAX_WORDS:
        return None
    if not is_english([*gold, *texts]):
        return None
    logger.info(f"Starting from {BASE_MODEL}. To start from random weights, add --from none.")
    return ModelFolder.open_bundled(BASE_MODEL)


def is_english(documents: Sequence[Document]) -> bool:
    words = list(islice((w for d in documents for w in d.text.lower().split()), _SAMPLED_WORDS))
    return sum(word in _ENGLISH for word in words) > _ENGLISH_SHARE * len(words)
