"""The CRF's temperature, chosen so that an entity's score is its chance of being right."""

import math
from collections.abc import Container, Sequence

from laminer.analysis.mistakes import name_key
from laminer.documents import Document
from laminer.features.passages import batched
from laminer.text.alignment import trimmed_span
from laminer.training.loop.trainer import Trainer

_TEMPERATURES = [round(1.1**power, 2) for power in range(-1, 17)]
_MIN_ENTITIES = 100
_MAX_WEIGHT = 5  # of an unseen name, where dev has very few
_MAX_CHARACTERS = 300_000


def fit_temperature(trainer: Trainer, dev: Sequence[Document], names: Container[int]) -> float:
    """The one with the least log loss on dev's predictions. It never changes which are made.

    Scores run highest above the truth on names that are not among the `names` of the training
    data, and later text has more of those than dev. So they count for at least half of the loss.
    """
    dev = next(batched(dev, lambda document: len(document.text), _MAX_CHARACTERS), [])
    if sum(len(document.entities) for document in dev) < _MIN_ENTITIES:
        return 1.0
    emitted = list(trainer.recognizer(trainer.best).emit(dev))

    def log_loss(temperature: float) -> float:
        losses: tuple[list[float], list[float]] = [], []  # on unseen names, and on seen ones
        tagged = trainer.recognizer(trainer.best, temperature).decode(emitted, min_score=0)
        for truth, predictions in zip(dev, tagged, strict=True):
            right = {(trimmed_span(entity), entity.label) for entity in truth.entities}
            for entity in predictions:
                if truth.labels is None or entity.label in truth.labels:
                    score = entity.score or 0
                    is_right = (trimmed_span(entity), entity.label) in right
                    chance = max(score if is_right else 1 - score, 1e-6)
                    losses[name_key(entity.text) in names].append(-math.log(chance))
        unseen, seen = losses
        weight = min(max(len(seen) / max(len(unseen), 1), 1), _MAX_WEIGHT)
        return sum(seen) + weight * sum(unseen)

    return min([1.0, *_TEMPERATURES], key=log_loss)
