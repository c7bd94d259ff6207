"""The CRF's temperature, chosen so that an entity's score is its chance of being right."""

from collections.abc import Callable, Sequence

import numpy as np

from laminer.documents import Document
from laminer.features.passages import Passage, batched
from laminer.features.quantization import Floats
from laminer.text.alignment import trimmed_span
from laminer.training.loop import Trainer

_TEMPERATURES = [round(1.15**power, 2) for power in range(-1, 12)]
_MIN_ENTITIES = 100
_MAX_CHARACTERS = 300_000


def fit_temperature(trainer: Trainer, dev: Sequence[Document]) -> float:
    """The one with the least log loss on dev's predictions. It never changes which are made."""
    dev = next(batched(dev, lambda document: len(document.text), _MAX_CHARACTERS), [])
    if sum(len(document.entities) for document in dev) < _MIN_ENTITIES:
        return 1.0
    scorer = trainer.feeder.scorer(trainer.best)
    recorded: list[Floats] = []

    def record(passages: Sequence[Passage]) -> Callable[[], Floats]:
        recorded.append(scorer(passages)())
        return recorded[-1].copy

    def log_loss(temperature: float) -> float:
        replay = iter(recorded)
        source = (lambda _: next(replay).copy) if recorded else record
        chances = []
        tagged = trainer.tagger(trainer.best, temperature, source).tag_many(dev)
        for truth, guess in zip(dev, tagged, strict=True):
            right = {(trimmed_span(entity), entity.label) for entity in truth.entities}
            for entity in guess.entities:
                if truth.labels is None or entity.label in truth.labels:
                    score = entity.score or 0
                    is_right = (trimmed_span(entity), entity.label) in right
                    chances.append(score if is_right else 1 - score)
        return float(-np.log(np.maximum(chances, 1e-6)).sum())

    return min([1.0, *_TEMPERATURES], key=log_loss)
